import { describe, expect, it } from 'vitest';
import { Strays, type Claimed } from './strays.js';

const ROW = { key: 'a', epoch: 1 };

function setUp() {
  const [running, released] = [new Map<string, number>(), [] as Claimed[]];
  const strays = new Strays(
    ({ key, epoch }) => running.get(key) === epoch,
    async (row) => released.push(row),
  );
  return { strays, running, released };
}

describe('a claimed row', () => {
  it('that nothing works on is given up at the look after the one that found it', async () => {
    const { strays, released } = setUp();
    await strays.look([ROW]);
    expect(released).toEqual([]);
    await strays.look([ROW]);
    expect(released).toEqual([ROW]);
  });

  it('is kept if its work begins between two looks', async () => {
    const { strays, running, released } = setUp();
    await strays.look([ROW]);
    running.set('a', 1);
    await strays.look([ROW]);
    expect(released).toEqual([]);
  });

  it('is not given up just because its work ended since the last look', async () => {
    const { strays, running, released } = setUp();
    running.set('a', 1);
    await strays.look([ROW]);
    running.clear();
    await strays.look([ROW]);
    expect(released).toEqual([]);
  });

  it('is given up under the epoch that was suspected, which spares a newer claim', async () => {
    const { strays, released } = setUp();
    await strays.look([ROW]);
    await strays.look([{ key: 'a', epoch: 2 }]);
    expect(released).toEqual([ROW]);
  });

  it('is tried again after its release has failed', async () => {
    let tries = 0;
    const strays = new Strays(
      () => false,
      () => Promise.reject(new Error(`try ${++tries}`)),
    );
    await strays.look([ROW]);
    await expect(strays.look([ROW])).rejects.toThrow('try 1');
    await expect(strays.look([ROW])).rejects.toThrow('try 2');
  });
});
