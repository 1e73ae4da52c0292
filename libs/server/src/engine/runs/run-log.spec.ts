import { TaskState, type TaskChange } from '@a2a/protocol';
import { describe, expect, it, vi } from 'vitest';
import { setImmediate as settled } from 'node:timers/promises';
import type { AbortKind } from '../../skills/skill.error.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import type { TaskWrite } from '../../storage/tasks/task-write.js';
import { RunLog } from './run-log.js';
import type { RunWriter } from './run.writer.js';

const TASK = { key: 'key', epoch: 1, seq: 10 } as TaskHead;
const WORKING: TaskChange = { status: { state: TaskState.Working } };

interface Commit {
  write: TaskWrite;
  wanted: () => boolean;
  resolve: (accepted: boolean) => void;
  reject: (error: Error) => void;
}

/** A log with one write in flight, whose commits end when the test says. */
async function writing() {
  const commits: Commit[] = [];
  const commit: RunWriter['commit'] = (write, wanted) => {
    write.seal();
    return new Promise((resolve, reject) => commits.push({ write, wanted, resolve, reject }));
  };
  const settle = vi.fn<RunWriter['settle']>(async () => 'cancel');
  const broken: AbortKind[] = [];
  const memory = {
    spent: 0,
    spend: (bytes: number) => (memory.spent += bytes),
    refund: (bytes: number) => (memory.spent -= bytes),
  };
  const log = new RunLog(TASK, { commit, settle }, memory, (kind) => broken.push(kind));
  log.addChange(WORKING);
  await settled();
  return { log, commits, settle, broken, memory };
}

describe("a run's log", () => {
  it('gathers all that comes during one commit into the next, numbered on from it', async () => {
    const { log, commits } = await writing();
    const step = { key: 'step', name: 'one', outcome: '{}' };
    log.addChange(WORKING);
    log.addStep(step);
    await settled();
    log.endTurn({ status: { state: TaskState.Completed } }, { artifacts: [], outputBytes: 0 });
    expect(commits).toHaveLength(1);
    commits[0].resolve(true);
    await settled();
    expect(commits.map(({ write }) => [write.previousSeq, write.seq, write.steps])).toEqual([
      [10, 11, []],
      [11, 13, [step]],
    ]);
  });

  it('joins the chunks of a skill that runs ahead of it, and gives back what a write took', async () => {
    const { log, commits, memory } = await writing();
    const chunk = (artifactId: string, text: string) => ({ artifact: { artifactId, parts: [{ text }] }, append: true });
    for (let index = 0; index < 100_000; index++) log.addChange(chunk('a', `${index % 10}`));
    log.addChange(chunk('b', 'other'));
    const before = memory.spent;
    commits[0].resolve(true);
    await settled();
    const { write } = commits[1];
    const stored = JSON.parse(write.seal()[4] as string) as ReturnType<typeof chunk>[];
    expect([stored.length, write.seq, stored]).toEqual([2003, 11 + 2003, write.changes]);
    expect(stored.map(({ artifact }) => artifact.parts[0].text).join('')).toBe(`${'0123456789'.repeat(10_000)}other`);
    commits[1].resolve(true);
    await log.committed();
    expect(before - memory.spent).toBeGreaterThan(2000 * 400);
  });

  it('is committed only once its last write is', async () => {
    const { log, commits } = await writing();
    log.addChange(WORKING);
    commits[0].resolve(true);
    expect(await Promise.race([log.committed(), settled('waiting')])).toBe('waiting');
    commits[1].resolve(true);
    expect(await log.committed()).toBe(true);
  });

  it.each([
    ['2,000 events', 2000, (log: RunLog) => log.addChange(WORKING)],
    ['1 MiB', 4, (log: RunLog) => log.addStep({ key: '', name: '', outcome: '.'.repeat(2 ** 18) })],
  ])('is full while %s wait for a commit', async (_limit, count, add) => {
    const { log, commits } = await writing();
    for (let added = 1; added < count; added++) add(log);
    expect(log.isFull).toBe(false);
    add(log);
    expect(log.isFull).toBe(true);
    commits[0].resolve(true);
    await settled();
    expect(log.isFull).toBe(false);
  });

  it.each([
    ['is refused', undefined],
    ['fails', new Error('Spoilt')],
  ])('stops its run before any waiter goes on, and writes no more, once a write %s', async (_how, error) => {
    const { log, commits, settle, broken } = await writing();
    const first = log.committed().then((intact) => [intact, ...broken]);
    log.addChange(WORKING);
    if (error) commits[0].reject(error);
    else commits[0].resolve(false);
    expect([await first, await log.committed()]).toEqual([[false, 'cancel'], false]);
    expect([commits.length, settle.mock.calls]).toEqual([1, [[TASK, error]]]);
  });

  it('no longer wants the write in flight once it is abandoned', async () => {
    const { log, commits } = await writing();
    expect(commits[0].wanted()).toBe(true);
    log.abandon();
    expect(commits[0].wanted()).toBe(false);
  });
});
