import { BaseSequencer } from 'vitest/node';

/** The files that wait longest on other processes, the longest first. */
const SLOW = [/test\/chaos\//, /test\/(apps\/|.*\/(crashes|outages)\.)/, /test\/server\/(console|engine|storage)\//];

function rankOf({ moduleId }) {
  const rank = SLOW.findIndex((pattern) => pattern.test(moduleId));
  return rank === -1 ? SLOW.length : rank;
}

/** With no timings to go by, Vitest begins with the largest files. The slowest are small, and would run last and alone. */
export class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => rankOf(a) - rankOf(b));
  }
}
