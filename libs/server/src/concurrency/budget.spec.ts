import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { setImmediate as settled } from 'node:timers/promises';
import { Budget } from './budget.js';
import { ShortOfMemory, TooLargeToHold, type Hold } from './hold.js';

const MIB = 2 ** 20;
const newBudget = () => new Budget(96 * MIB, 256 * MIB);

/** Takes for an owner in steps until it is refused. */
function fill(budget: Budget, owner: string, step: number): Hold[] {
  const holds: Hold[] = [];
  for (let hold; (hold = budget.open(owner)).tryTake(step);) holds.push(hold);
  return holds;
}

function waiting(hold: Hold, bytes: number) {
  const state = { hold, outcome: 'waits' as unknown };
  hold.take(bytes).then(
    () => (state.outcome = 'has it'),
    (error: unknown) => (state.outcome = error),
  );
  return state;
}

describe('a budget', () => {
  it('gives one owner two thirds in large steps, more in small ones, and the last to none', () => {
    const budget = newBudget();
    expect(fill(budget, 'alice', MIB)).toHaveLength(64);
    fill(budget, 'alice', 64 * 1024);
    expect(budget.used / MIB).toBeCloseTo(82.3, 0);
    fill(budget, 'alice', 16 * 1024);
    expect(budget.used / MIB).toBeCloseTo(88.6, 0);
    expect([budget.hasRoomFor('alice'), budget.hasRoomFor('bob')]).toEqual([false, true]);
    for (const owner of ['bob', 'carol', 'dave']) fill(budget, owner, MIB);
    expect(budget.open('erin').tryTake(200_000)).toBe(true);
  });

  it('lets one hold at a time overdraw, and serves small steps meanwhile', async () => {
    const budget = newBudget();
    const [first, second] = [1, 2].map(() => waiting(budget.open('alice'), 200 * MIB));
    await settled();
    expect([first.outcome, second.outcome, budget.open('alice').tryTake(1000)]).toEqual(['has it', 'waits', true]);
    first.hold.release();
    await settled();
    expect(second.outcome).toBe('has it');
  });

  it('takes an overdraft in once there is room, which frees it for the next', async () => {
    const budget = newBudget();
    const holds = fill(budget, 'alice', 16 * MIB);
    const [first, second] = [16, 200].map((size) => waiting(budget.open('alice'), size * MIB));
    await settled();
    expect([first.outcome, second.outcome]).toEqual(['has it', 'waits']);
    holds[0].release();
    await settled();
    expect(second.outcome).toBe('has it');
  });

  it('serves the owner who has least first, and lets no later step overtake it', async () => {
    const budget = newBudget();
    const holds = fill(budget, 'alice', 8 * MIB);
    const [alice, bob] = [
      waiting(budget.open('alice', { mayOverdraw: false }), MIB * 8),
      waiting(budget.open('bob', { mayOverdraw: false }), 40 * MIB),
    ];
    holds[0].release();
    await settled();
    expect([alice.outcome, bob.outcome, budget.open('carol').tryTake(2 * MIB)]).toEqual(['waits', 'waits', false]);
    holds[1].release();
    await settled();
    expect([alice.outcome, bob.outcome]).toEqual(['waits', 'has it']);
  });

  it('lets a step that fits pass one that waits for the overdraft', async () => {
    const budget = newBudget();
    await budget.open('alice').take(200 * MIB);
    const [huge, large] = [200, 20].map((size) => waiting(budget.open('bob'), size * MIB));
    await settled();
    expect([huge.outcome, large.outcome]).toEqual(['waits', 'has it']);
  });

  it('has room for what an owner is waiting for, when it has none for more of that', () => {
    const budget = newBudget();
    fill(budget, 'alice', MIB);
    expect(budget.open('alice', { isAwaited: true }).tryTake(16 * MIB)).toBe(true);
  });

  it('gives a hold that may not overdraw more than all, once little else is held', async () => {
    await expect(
      newBudget()
        .open('alice', { mayOverdraw: false })
        .take(200 * MIB),
    ).resolves.toBeUndefined();
  });

  it('refuses at once what no waiting would give, and the rest when patience runs out', async () => {
    const budget = newBudget();
    await expect(budget.open('alice').take(300 * MIB)).rejects.toThrow(TooLargeToHold);
    await budget.open('alice').take(200 * MIB);
    const hold = budget.open('bob', { patienceMs: 1 });
    await expect(hold.take(200 * MIB)).rejects.toThrow(ShortOfMemory);
    expect([hold.bytes, hold.isWaiting]).toEqual([0, false]);
  });

  it('keeps what a released hold has while work uses it, and ends its waits', async () => {
    const budget = newBudget();
    await budget.open('bob').take(200 * MIB);
    const hold = budget.open('alice');
    await hold.take(MIB);
    let finish!: () => void;
    const work = hold.during(new Promise<void>((resolve) => (finish = resolve)));
    const more = waiting(hold, 200 * MIB);
    hold.release();
    await settled();
    expect([more.outcome, budget.used]).toEqual([expect.any(ShortOfMemory), MIB]);
    finish();
    await work;
    expect(budget.used).toBe(0);
  });

  it('calls a hold overspent once debts have mounted, unless its own is small', async () => {
    const budget = newBudget();
    await budget.open('bob').take(200 * MIB);
    fill(budget, 'alice', 64 * 1024);
    const [modest, greedy] = [budget.open('alice'), budget.open('alice')];
    modest.add(100_000);
    greedy.add(40 * MIB);
    expect(greedy.isOverspent).toBe(false);
    greedy.add(10 * MIB);
    expect([modest.isOverspent, greedy.isOverspent]).toEqual([false, true]);
  });

  it("moves a hold to another owner's account, unless that has its share", () => {
    const budget = newBudget();
    const hold = budget.open('nobody');
    hold.tryTake(8 * MIB);
    fill(budget, 'alice', MIB);
    expect([budget.transfer(hold, 'alice'), budget.transfer(hold, 'bob'), hold.owner]).toEqual([false, true, 'bob']);
  });

  it('lets all work finish, however it asks for more, and never grants more than it has', async () => {
    const steps = fc.array(
      fc.record({ bytes: fc.integer({ min: 1, max: 1000 }).map((n) => n * n * 40), asks: fc.boolean() }),
      { maxLength: 6 },
    );
    const works = fc.array(fc.record({ owner: fc.constantFrom('alice', 'bob', 'carol'), steps }), { maxLength: 12 });
    const property = fc.asyncProperty(works, async (all) => {
      const budget = newBudget();
      const work = ({ owner, steps: own }: (typeof all)[number]) =>
        budget.lend(owner, {}, async (hold) => {
          for (const { bytes, asks } of own) {
            if (asks) await hold.take(bytes);
            else hold.add(bytes);
            await hold.covered();
            expect(budget.used).toBeLessThanOrEqual(budget.capacity);
            await settled();
          }
        });
      await Promise.all(all.map(work));
      expect([budget.used, budget.debt]).toEqual([0, 0]);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
