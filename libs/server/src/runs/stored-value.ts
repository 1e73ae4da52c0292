import { Parts } from '../skills/content.js';

/** Marks a value that JSON has no form for. An object of the user's that has this key is marked too. */
const TAG = '$';

type Tagged = { [TAG]: 'date' | 'bytes' | 'parts' | 'undefined' | 'object'; value?: unknown };

const tagged = (tag: Tagged[typeof TAG], value?: unknown): Tagged => ({ [TAG]: tag, value });

/**
 * JSON that keeps Dates, bytes and parts. Class instances become plain objects. Whatever would come back as something
 * else is refused, with its path from `root`.
 */
export function encodeValue(value: unknown, root: string): string {
  return JSON.stringify(encoded(value, root, new Set()));
}

export function decodeValue<T>(json: string): T {
  return decoded(JSON.parse(json)) as T;
}

function encoded(value: unknown, path: string, enclosing: Set<object>): unknown {
  if (value === undefined) return tagged('undefined');
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return value;
  if (typeof value !== 'object') throw unstorable(path, typeof value === 'number' ? `${value}` : `a ${typeof value}`);
  if (value instanceof Parts) return tagged('parts', value.parts);
  if (enclosing.has(value)) throw unstorable(path, 'a circular reference');

  const type = Object.prototype.toString.call(value).slice('[object '.length, -1);
  if (type === 'Date') return tagged('date', (value as Date).toJSON());
  if (type === 'Uint8Array') return tagged('bytes', Buffer.from(value as Uint8Array).toString('base64'));
  const { toJSON } = value as { toJSON?: unknown };
  if (typeof toJSON === 'function') return encoded(toJSON.call(value), path, enclosing);
  if (type !== 'Object' && type !== 'Array') throw unstorable(path, `of type ${type}`);

  enclosing.add(value);
  const copy = Array.isArray(value)
    ? Array.from(value, (item, index) => encoded(item, `${path}[${index}]`, enclosing))
    : mapMembers(value, (member, key) => encoded(member, `${path}.${key}`, enclosing));
  enclosing.delete(value);
  return TAG in copy ? tagged('object', copy) : copy;
}

function decoded(json: unknown): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json)) return json.map(decoded);
  if (!(TAG in json)) return mapMembers(json, decoded);
  const { [TAG]: tag, value } = json as Tagged;
  if (tag === 'date') return new Date((value as string | null) ?? NaN);
  if (tag === 'bytes') return Buffer.from(value as string, 'base64');
  if (tag === 'parts') return new Parts(value as Parts['parts']);
  return tag === 'object' ? mapMembers(value as object, decoded) : undefined;
}

function mapMembers(object: object, map: (member: unknown, key: string) => unknown): object {
  return Object.fromEntries(Object.entries(object).map(([key, member]) => [key, map(member, key)]));
}

function unstorable(path: string, what: string): TypeError {
  return new TypeError(`${path} is ${what}, which cannot be stored. Use JSON values, Dates or bytes`);
}
