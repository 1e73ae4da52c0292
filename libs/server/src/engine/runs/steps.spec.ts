import { describe, expect, it, vi } from 'vitest';
import fc from 'fast-check';
import { setImmediate as settled } from 'node:timers/promises';
import type { Step } from '../../skills/task-context.js';
import type { TaskRecord } from '../../storage/tasks/task-record.js';
import type { StoredStep } from '../../storage/tasks/task.reader.js';
import { Steps, type StepRun } from './steps.js';

const fail = (): never => {
  throw new Error('Failed');
};

/** One run of a task whose finished steps are in `store`. */
function runOn(store = new Map<string, StoredStep>(), { key = 'task', turn = 1 } = {}) {
  const shown: unknown[] = [];
  const run: StepRun = {
    task: { key, turn } as TaskRecord,
    serializerOptions: {},
    assertRunning: () => {},
    findStep: async (stepKey) => store.get(stepKey),
    runStep: (_name, work) => work(),
    storeStep: async (step) => void store.set(step.key, { turn, outcome: step.outcome }),
    emit: async ({ parts }) => void shown.push(parts[0].text),
  };
  const steps = new Steps(run);
  const say = (text: string) => steps.emit({ parts: [{ text }], isChunk: true });
  return { run, steps, store, shown, say };
}

describe('a step', () => {
  it('gives its first run and every later one the result as it is stored', async () => {
    const { steps, store } = runOn();
    const result = { at: new Date(0), nothing: undefined, list: [1, null] };
    const first = await steps.run('load', () => result);
    expect(first).not.toBe(result);
    expect([first, await runOn(store).steps.run('load', fail)]).toEqual([result, result]);
  });

  it('resolves only once it is stored', async () => {
    const { run, steps } = runOn();
    let commit!: () => void;
    run.storeStep = () => new Promise((resolve) => (commit = resolve));
    const step = steps.run('pay', () => 'paid');
    expect(await Promise.race([step, settled('waiting')])).toBe('waiting');
    commit();
    expect(await step).toBe('paid');
  });

  it('has an idempotency key that depends on its task and its name alone', async () => {
    const keyOf = (name: string, task = {}) =>
      runOn(undefined, task).steps.run(name, ({ idempotencyKey }: Step) => idempotencyKey);
    const [key, ...others] = await Promise.all([keyOf('a'), keyOf('b'), keyOf('a', { key: 'other' })]);
    expect(await keyOf('a', { turn: 2 })).toBe(key);
    expect(others).not.toContain(key);
  });

  it('needs a name that no other step of the run has, unless that one threw', async () => {
    const { steps } = runOn();
    await expect(steps.run(undefined as never, fail)).rejects.toThrow('A step needs a name');
    await expect(steps.run('pay', fail)).rejects.toThrow('Failed');
    const second = steps.run('pay', () => 'paid');
    await expect(steps.run('pay', fail)).rejects.toThrow('"pay" is used twice');
    expect(await second).toBe('paid');
  });

  it('does not begin if its run was stopped while it was looked up', async () => {
    const { run, steps } = runOn();
    const work = vi.fn();
    const step = steps.run('pay', work);
    run.assertRunning = fail;
    await expect(step).rejects.toThrow('Failed');
    expect(work).not.toHaveBeenCalled();
  });

  it('whose result cannot be stored is not done again', async () => {
    const { steps } = runOn();
    const work = vi.fn(() => ({ seen: new Map() }));
    await expect(steps.run('pay', work)).rejects.toThrow('seen');
    await expect(steps.run('pay', work)).rejects.toThrow('seen');
    expect([work.mock.calls.length, steps.hasLostStep]).toEqual([1, true]);
  });

  it('replays its own output, and not that of a step beside it or of an earlier turn', async () => {
    const { steps, store, say } = runOn();
    const talk = (name: string) => steps.run(name, () => say(`${name}1`).then(() => say(`${name}2`)));
    await Promise.all([talk('a'), talk('b'), say('outside')]);
    const [resumed, nextTurn] = [runOn(store), runOn(store, { turn: 2 })];
    await Promise.all([resumed.steps.run('a', fail), nextTurn.steps.run('a', fail)]);
    expect([resumed.shown, nextTurn.shown]).toEqual([['a1', 'a2'], []]);
  });

  it("keeps none of the output of another task's run that it calls", async () => {
    const [outer, other] = [runOn(), runOn()];
    await outer.steps.run('call', () => other.say('theirs'));
    const resumed = runOn(outer.store);
    await resumed.steps.run('call', fail);
    expect(resumed.shown).toEqual([]);
  });

  it('that is tried again skips the steps that had finished inside it, and still stores their output', async () => {
    const { steps, store, shown, say } = runOn();
    const inner = vi.fn(() => say('inner'));
    await expect(steps.run('outer', () => steps.run('inner', inner).then(fail))).rejects.toThrow('Failed');
    await steps.run('outer', () => steps.run('inner', inner));
    const resumed = runOn(store);
    await resumed.steps.run('outer', fail);
    expect([inner.mock.calls.length, shown, resumed.shown]).toEqual([1, ['inner'], ['inner']]);
  });

  it('is not repeated once stored, and the output is whole, wherever among nested steps the runs die', async () => {
    type Plan = Plan[];
    const planOf = (depth: number): fc.Arbitrary<Plan> =>
      depth === 0 ? fc.constant([]) : fc.array(planOf(depth - 1), { maxLength: 3 });
    const property = fc.asyncProperty(planOf(3), fc.array(fc.nat(8)), async (root, deaths) => {
      const finished: string[] = [];
      const play = async (store?: Map<string, StoredStep>, stepsToLive = Infinity) => {
        const { steps, shown, say } = runOn(store);
        const perform = (inner: Plan, name: string): Promise<void> =>
          steps.run(name, async () => {
            await say(`begin ${name}`);
            for (const [index, child] of inner.entries()) await perform(child, `${name}.${index}`);
            if (stepsToLive-- === 0) fail();
            await say(`end ${name}`);
            if (store) finished.push(name);
          });
        await perform(root, 'root');
        return shown;
      };
      const store = new Map<string, StoredStep>();
      for (const stepsToLive of deaths) await play(store, stepsToLive).catch(() => {});
      expect(await play(store)).toEqual(await play());
      expect(finished).toEqual([...new Set(finished)]);
    });
    await fc.assert(property, { seed: 1 });
  });
});
