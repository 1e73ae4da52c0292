import type { FieldViolation } from './errors.js';

/** A number that is long or has a large exponent. It matches inside strings too, which does no harm. */
const SUSPECT = /(?<=[:,[\s])-?\d(?:\d{15}|[\d.]*[eE][+-]?\d{3})[\d.eE+-]*/g;

const ADVICE = 'is a number that cannot be read without changing its value. Send it as a string';

/** The keys under which a parsed object or array holds a number that differs from the one that was written. */
const inexactKeys = new WeakMap<object, Set<string>>();

/** Remembers which numbers `JSON.parse` changed in making `value` of `json`. Before Node 21 it does not tell. */
export function noteInexactNumbers(json: string, value: unknown): void {
  const marked = json.replace(SUSPECT, (written) => (isExact(written) ? written : '1e999'));
  if (marked === json) return;
  // Without recursion, since nothing has limited the depth yet.
  const pairs: [unknown, unknown][] = [[value, JSON.parse(marked)]];
  for (let pair; (pair = pairs.pop());) {
    const [holder, twin] = pair;
    if (!isContainer(holder) || !isContainer(twin)) continue;
    const twins = Object.values(twin);
    Object.entries(holder).forEach(([key, member], index) => {
      if (twins[index] === Infinity) inexactKeys.set(holder, (inexactKeys.get(holder) ?? new Set<string>()).add(key));
      else if (isContainer(member)) pairs.push([member, twins[index]]);
    });
  }
}

/** The first number in a parsed value that is not the one that its sender wrote, with its path from `root`. */
export function inexactNumberIn(value: unknown, root: string): FieldViolation | undefined {
  // A number by itself has no object to be noted on.
  const path = typeof value === 'number' && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER) ? '' : pathIn(value);
  return path === undefined ? undefined : { field: root + path, description: ADVICE };
}

function pathIn(value: unknown): string | undefined {
  if (!isContainer(value)) return typeof value === 'number' && !Number.isFinite(value) ? '' : undefined;
  const [noted] = inexactKeys.get(value) ?? [];
  if (noted !== undefined) return `.${noted}`;
  const members = Array.isArray(value) ? value : Object.values(value);
  for (let index = 0; index < members.length; index++) {
    const path = pathIn(members[index]);
    if (path !== undefined) return `.${Object.keys(value)[index]}${path}`;
  }
  return undefined;
}

/** A fraction or a mantissa may be rounded, as everywhere. A whole number must be written back with the same digits. */
function isExact(written: string): boolean {
  const number = Math.abs(Number(written));
  if (number === Infinity) return false;
  const [mantissa, exponent] = written.split(/e/i);
  if (exponent !== undefined) return number !== 0 || Number(mantissa) === 0;
  const significant = (digits: string): string => digits.replace(/\D/g, '').replace(/0+$/, '');
  return (
    number <= Number.MAX_SAFE_INTEGER ||
    significant(mantissa.split('.')[0]) === significant(number.toExponential().split('e')[0])
  );
}

function isContainer(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
