import { expect, it } from 'vitest';
import { Overload } from './overload.js';

const BEHIND = { size: 500, ageMs: 500 };
const FINE = { size: 500, ageMs: 10 };
const SLOW_DATABASE = { size: 3, ageMs: 5000 };

it.each([
  ['takes a burst', { 0: BEHIND, 1900: BEHIND }, false],
  ['sheds once it has been behind for its tolerance', { 0: BEHIND, 2000: BEHIND }, true],
  ['takes tasks whenever it has caught up', { 0: BEHIND, 2000: BEHIND, 2100: FINE }, false],
  ['sheds again at once after a lull', { 0: BEHIND, 2000: BEHIND, 5000: FINE, 5500: BEHIND }, true],
  ['takes a burst once the overload is over', { 0: BEHIND, 2000: BEHIND, 8000: FINE, 8500: BEHIND }, false],
  ['takes a second burst', { 0: BEHIND, 1500: BEHIND, 4000: FINE, 4300: BEHIND }, false],
  ['takes a few tasks however slowly they go', { 0: SLOW_DATABASE, 9000: SLOW_DATABASE }, false],
])('%s', (_case, backlogs, sheds) => {
  const overload = new Overload(2000);
  expect(
    Object.entries(backlogs)
      .map(([at, backlog]) => overload.isLasting(backlog, Number(at)))
      .at(-1),
  ).toBe(sheds);
});
