import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { MAX_TAKEOVERS } from '../runs/task-recovery.js';
import { Quarantine } from './quarantine.js';

interface Task {
  takeovers: number;
  kills?: boolean;
}

/** Runs tasks on one worker after another. Healthy ones end only in a wave that holds no killer. */
function outcomeOf(tasks: Task[]) {
  const failed: Task[] = [];
  let waves = 0;
  for (let left = tasks; left.length > 0; waves++) {
    const quarantine = new Quarantine();
    const wave = left.filter(({ takeovers }) => quarantine.admits(takeovers) && (quarantine.enter(takeovers), true));
    const ended = wave.some(({ kills }) => kills) ? wave.filter((task) => task.takeovers++ === MAX_TAKEOVERS) : wave;
    failed.push(...ended.filter(({ takeovers }) => takeovers > MAX_TAKEOVERS));
    left = left.filter((task) => !ended.includes(task));
  }
  return { failed, waves };
}

const healthy = (count: number, takeovers: number): Task[] => Array.from({ length: count }, () => ({ takeovers }));

describe('the quarantine', () => {
  it('lets healthy suspects clear themselves together', () => {
    expect(outcomeOf(healthy(40, 3))).toEqual({ failed: [], waves: 1 });
  });

  it('fails a killer and nothing else, whatever its neighbours have been through', () => {
    const property = fc.property(fc.array(fc.nat(4), { maxLength: 200, size: 'max' }), fc.nat(), (counts, place) => {
      const killer = { takeovers: 0, kills: true };
      const tasks = counts.map((takeovers): Task => ({ takeovers }));
      expect(outcomeOf(tasks.toSpliced(place % (tasks.length + 1), 0, killer)).failed).toEqual([killer]);
    });
    fc.assert(property, { seed: 1 });
  });

  it('refuses just the tasks that a search leaves out, so that a worker does not find them again and again', () => {
    const property = fc.property(fc.array(fc.nat(MAX_TAKEOVERS), { maxLength: 200, size: 'max' }), (counts) => {
      const quarantine = new Quarantine();
      const isLeftOut = (takeovers: number) => takeovers > quarantine.mostTakeovers;
      for (const takeovers of counts) {
        if (quarantine.admits(takeovers) === isLeftOut(takeovers)) return false;
        if (!isLeftOut(takeovers)) quarantine.enter(takeovers);
      }
      return true;
    });
    fc.assert(property, { seed: 1 });
  });
});
