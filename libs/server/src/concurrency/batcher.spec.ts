import { describe, expect, it } from 'vitest';
import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as settled } from 'node:timers/promises';
import { Batcher } from './batcher.js';

const never = new Promise<never>(() => {});

describe('a batcher', () => {
  it('runs what arrives together as one, and gives each item its own result', async () => {
    const batches: number[][] = [];
    const batcher = new Batcher({ run: async (items: number[]) => (batches.push(items), items.map((n) => n * 2)) });
    expect(await Promise.all([1, 2, 3].map((n) => batcher.add(n)))).toEqual([2, 4, 6]);
    expect(batches).toEqual([[1, 2, 3]]);
  });

  it('sends several full batches together if it may, and counts all that has no result', async () => {
    const sizes: number[] = [];
    const run = (items: number[]) => (sizes.push(items.length), never);
    const batcher = new Batcher({ run, bytesOf: (bytes: number) => bytes, atOnce: 2 });
    for (const bytes of [2 ** 20, ...Array<number>(600).fill(1)]) void batcher.add(bytes);
    await settled();
    expect([sizes.toSorted((a, b) => a - b), batcher.backlog.size]).toEqual([[1, 255, 256], 601]);
  });

  it('has one batch in flight, and gathers the next meanwhile', async () => {
    const batches: number[][] = [];
    let finish!: () => void;
    const first = new Promise<void>((resolve) => (finish = resolve));
    const batcher = new Batcher({ run: (items: number[]) => (batches.push(items), first.then(() => items)) });
    const results: Promise<number>[] = [];
    for (const item of [1, 2, 3]) {
      results.push(batcher.add(item));
      await settled();
    }
    expect(batches).toEqual([[1]]);
    finish();
    expect(await Promise.all(results)).toEqual([1, 2, 3]);
    expect(batches).toEqual([[1], [2, 3]]);
  });

  it.each([
    ['256 items', 600, 1, [256, 256, 88]],
    ['8 MiB', 70, 2 ** 18, [32, 32, 6]],
  ])('puts at most %s in a batch', async (_limit, count, bytes, expected) => {
    const sizes: number[] = [];
    const batcher = new Batcher({
      run: async (items: number[]) => (sizes.push(items.length), items),
      bytesOf: () => bytes,
    });
    const items = [...Array(count).keys()];
    expect(await Promise.all(items.map((item) => batcher.add(item)))).toEqual(items);
    expect(sizes).toEqual(expected);
  });

  it('runs two items alone at a time, and the next when one of them fails', async () => {
    const failures: ((error: Error) => void)[] = [];
    const batcher = new Batcher<number, void>({ run: () => new Promise((_resolve, reject) => failures.push(reject)) });
    const [first] = [1, 2, 3, 4].map((item) => batcher.addAlone(item));
    await settled();
    expect(failures).toHaveLength(2);
    failures[0](new Error('failed'));
    await expect(first).rejects.toThrow('failed');
    await settled();
    expect(failures).toHaveLength(3);
  });

  it("runs in no caller's async context", async () => {
    const user = new AsyncLocalStorage<string>();
    const batcher = new Batcher({ run: async (items: void[]) => items.map(() => user.getStore()) });
    expect(await user.run('ada', () => batcher.add())).toBeUndefined();
  });

  it('lets no large item hold up the others', async () => {
    const batcher = new Batcher({
      run: async (sizes: number[]) => (sizes.includes(1e7) ? never : sizes),
      bytesOf: (size) => size,
    });
    void batcher.add(1e7);
    expect([await batcher.add(1), await batcher.add(2)]).toEqual([1, 2]);
  });

  it('finds the item that spoils a batch, and goes on meanwhile', async () => {
    const batcher = new Batcher({
      async run(items: string[]) {
        if (items.join() === 'slow') return never;
        if (items.includes('bad')) throw new Error('spoilt');
        return items;
      },
      blamesItem: () => true,
    });
    const [, bad, good] = ['slow', 'bad', 'good'].map((item) => batcher.add(item));
    await expect(bad).rejects.toThrow('spoilt');
    expect([await good, await batcher.add('later')]).toEqual(['good', 'later']);
  });

  it("fails the whole batch for what is no item's doing", async () => {
    let runs = 0;
    const batcher = new Batcher({ run: (_items: number[]) => Promise.reject(new Error(`run ${++runs}`)) });
    const results = await Promise.allSettled([batcher.add(1), batcher.add(2)]);
    expect([results.map(({ status }) => status), runs]).toEqual([['rejected', 'rejected'], 1]);
  });
});
