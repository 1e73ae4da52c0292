import Sequencer from '@jest/test-sequencer';

/** The files that wait longest on other processes, the longest first. */
const SLOW = [/test\/chaos\//, /test\/(apps\/|.*\/(crashes|outages)\.)/, /test\/server\/(console|engine|storage)\//];

function rankOf({ path }) {
  const rank = SLOW.findIndex((pattern) => pattern.test(path.replaceAll('\\', '/')));
  return rank === -1 ? SLOW.length : rank;
}

/** With no timings to go by, Jest begins with the largest files. The slowest are small, and would run last and alone. */
export default class SlowFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).toSorted((a, b) => rankOf(a) - rankOf(b));
  }
}
