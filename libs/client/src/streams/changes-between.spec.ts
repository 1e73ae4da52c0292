import { TaskFold, TaskState, type ArtifactChange, type Part, type Task } from '@a2a/protocol';
import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { changesBetween } from './changes-between.js';

const EMPTY: Task = { id: 't', contextId: 'c', status: { state: TaskState.Working } };

const part = fc.oneof(
  fc.record({ text: fc.string({ unit: fc.constantFrom('a', 'b'), maxLength: 3 }) }),
  fc.record({ data: fc.nat(1) }),
);
const changes = (append: fc.Arbitrary<boolean>): fc.Arbitrary<ArtifactChange[]> =>
  fc.array(
    fc.record({
      append,
      artifact: fc.record({
        artifactId: fc.constantFrom('x', 'y'),
        parts: fc.array(part, { minLength: 1, maxLength: 2 }),
      }),
    }),
  );

const folded = (start: Task, list: Parameters<TaskFold['apply']>[0][]) =>
  list.reduce((fold, change) => fold.apply(change), new TaskFold(start)).task;
const contentOf = (parts: Part[]) => parts.map(({ text, data }) => text ?? JSON.stringify([data])).join('');
const contents = ({ artifacts = [] }: Task) =>
  Object.fromEntries(
    artifacts.map(({ artifactId, parts }) => [artifactId, contentOf(parts)]).filter(([, content]) => content),
  );

describe('changesBetween', () => {
  it('brings a reader who stopped anywhere up to the task', () => {
    const property = fc.property(changes(fc.boolean()), fc.nat(), (all, stop) => {
      const [seen, current] = [folded(EMPTY, all.slice(0, stop % (all.length + 1))), folded(EMPTY, all)];
      // One that has no artifacts may be from an agent that does not keep them.
      fc.pre(current.artifacts !== undefined);
      expect(contents(folded(seen, changesBetween(seen, current)))).toEqual(contents(current));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it('repeats nothing of an artifact that only grew, though the agent stores its chunks apart', () => {
    const property = fc.property(fc.array(part, { minLength: 1 }), fc.nat(), (parts, stop) => {
      const read = 1 + (stop % parts.length);
      const seen = folded(
        EMPTY,
        parts.slice(0, read).map((chunk) => ({ append: true, artifact: { artifactId: 'x', parts: [chunk] } })),
      );
      const missed = changesBetween(seen, { ...EMPTY, artifacts: [{ artifactId: 'x', parts }] }) as ArtifactChange[];
      expect(missed.every(({ append }) => append)).toBe(true);
      expect(contentOf(missed.flatMap(({ artifact }) => artifact.parts))).toBe(contentOf(parts.slice(read)));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
