import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { anyPart, artifacts, overTheWire, SEEDED, statuses, tasks } from '../test/arbitraries.js';
import {
  ArtifactFold,
  eventOf,
  isWithdrawal,
  TaskFold,
  TaskState,
  withdrawalOf,
  withHistoryLength,
  type Task,
  type TaskChange,
} from './index.js';

// Mostly bare text, which is what gets joined.
const part = fc.oneof({ weight: 4, arbitrary: fc.record({ text: fc.string({ maxLength: 3 }) }) }, anyPart);
const artifactChanges = fc.array(
  fc
    .record({ artifact: artifacts(part), append: fc.boolean(), lastChunk: fc.boolean() })
    .filter((change) => !isWithdrawal(change)),
);
const changes = fc.array(
  fc.oneof(fc.record({ artifact: artifacts(part), append: fc.boolean() }), fc.record({ status: statuses(part) })),
);

const fold = (task: Task, log: TaskChange[]) =>
  overTheWire(log.reduce((folded, change) => folded.apply(change), new TaskFold(task)).task);

const empty: Task = { id: 't', contextId: 'c', status: { state: TaskState.Working } };
const chunk = (text: string, more = {}) => ({
  artifact: { artifactId: 'a', parts: [{ text, ...more }] },
  append: true,
});
const said = (text: string) => ({ messageId: text, role: 'ROLE_AGENT' as const, parts: [{ text }] });

describe('the fold', () => {
  it('gives compacted changes the same effect as the changes one by one', () => {
    const property = fc.property(tasks(part), artifactChanges, (task, log) => {
      const compacted = new ArtifactFold();
      for (const change of log) compacted.add(change);
      expect(fold(task, compacted.changes)).toEqual(fold(task, log));
      for (const { artifact, lastChunk } of compacted.changes) {
        expect(lastChunk).toBe(log.findLast((change) => change.artifact.artifactId === artifact.artifactId)?.lastChunk);
      }
    });
    fc.assert(property, SEEDED);
  });

  it('reaches the same task from a snapshot taken at any point', () => {
    const property = fc.property(tasks(part), changes, changes, (task, before, after) => {
      expect(fold(fold(task, before), after)).toEqual(fold(task, [...before, ...after]));
    });
    fc.assert(property, SEEDED);
  });

  it('holds the text sent since each artifact was last replaced, in order', () => {
    const textIn = (parts: { text?: string }[]) => parts.map(({ text }) => text).join('');
    const property = fc.property(artifactChanges, (log) => {
      const expected = new Map<string, string>();
      for (const { artifact, append } of log) {
        expected.set(
          artifact.artifactId,
          ((append && expected.get(artifact.artifactId)) || '') + textIn(artifact.parts),
        );
      }
      const held = fold(empty, log).artifacts ?? [];
      expect(held.map(({ artifactId, parts }) => [artifactId, textIn(parts)])).toEqual([...expected]);
    });
    fc.assert(property, SEEDED);
  });

  it('reads events as it reads changes, and modifies neither them nor a task that it gave out', () => {
    const property = fc.property(tasks(part), changes, (task, log) => {
      const folded = new TaskFold(empty).applyEvent({ task });
      const early = folded.task;
      const before = JSON.stringify([task, log, early]);
      for (const change of log) folded.applyEvent(eventOf(task.id, task.contextId, change));
      expect(JSON.stringify([task, log, early])).toBe(before);
      expect(overTheWire(folded.task)).toEqual(fold(task, log));
    });
    fc.assert(property, SEEDED);
  });

  it('joins text only with text of the same kind', () => {
    const log = [chunk('a'), chunk('b'), chunk('c', { mediaType: 'text/html' }), chunk('d', { metadata: { n: 1 } })];
    expect(fold(empty, log).artifacts?.[0].parts.map(({ text }) => text)).toEqual(['ab', 'c', 'd']);
  });

  it('leaves no part behind for an empty chunk', () => {
    const data = { artifact: { artifactId: 'a', parts: [{ data: 1 }] }, append: true };
    expect(fold(empty, [chunk(''), data, chunk('')]).artifacts?.[0].parts).toEqual([{ data: 1 }]);
  });

  it('drops an artifact that is withdrawn, and keeps one that ends empty', () => {
    expect(fold(empty, [chunk('a'), withdrawalOf('a')]).artifacts).toBeUndefined();
    expect(fold(empty, [{ ...withdrawalOf('a'), lastChunk: true }]).artifacts).toHaveLength(1);
  });

  it('keeps the message that ends a turn in the history, and not progress', () => {
    const { history } = fold(empty, [
      { status: { state: TaskState.Working, message: said('half way') } },
      { status: { state: TaskState.InputRequired, message: said('which one?') } },
    ]);
    expect(history).toEqual([said('which one?')]);
  });

  it.each([
    [undefined, ['a', 'b']],
    [0, undefined],
    [1, ['b']],
    [3, ['a', 'b']],
  ])('keeps the newest messages for a history length of %s', (length, kept) => {
    const { history } = withHistoryLength({ ...empty, history: [said('a'), said('b')] }, length);
    expect(history?.map(({ messageId }) => messageId)).toEqual(kept);
  });
});
