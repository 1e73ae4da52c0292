import { Parts } from '@a2a/protocol';
import type { Type } from '@nestjs/common';
import { isDeepStrictEqual, types } from 'node:util';
import { partsOf } from '../content.js';
import type { Fields } from './class-transformer/decorators.js';
import { differenceOf, masked, type ClassView } from './class-view.js';
import { bufferOf, Encoder, type Special } from './encoder.js';
import type { SerializerOptions } from './sent-value.js';

/** Marks a value that JSON has no form for. An object of the user's that has this key is marked too. */
const TAG = '$';

type Tagged =
  | { [TAG]: 'undefined' }
  | { [TAG]: 'date'; value: string | null }
  | { [TAG]: 'bytes' | 'buffer' | 'bigint'; value: string }
  | { [TAG]: 'parts'; value: Parts['parts'] }
  | TaggedObject;

/** `dto` names a class to restore. With `hidden`, it was an instance that comes back as a plain object. */
type TaggedObject = {
  [TAG]: 'object';
  value: Fields;
  dto?: string;
  className?: string;
  hidden?: string[];
  replaced?: Fields;
};

/** The classes whose instances come back as such, by a name that means the same in every process. */
export type Classes = ReadonlyMap<string, Type<object>>;

/** Keeps Dates, bytes and parts. An instance becomes a plain object that shows a caller no more than the instance did. */
export class StoringEncoder extends Encoder {
  protected special(value: Special): Tagged {
    if (value === undefined) return { [TAG]: 'undefined' };
    if (value instanceof Parts) return { [TAG]: 'parts', value: partsOf(value, this.options) };
    if (types.isDate(value)) return { [TAG]: 'date', value: value.toJSON() };
    return { [TAG]: ArrayBuffer.isView(value) ? 'bytes' : 'buffer', value: bufferOf(value).toString('base64') };
  }

  protected view(view: ClassView): unknown {
    // First, since it finds a circular reference.
    const value = this.members(view.fields);
    const { className } = view;
    try {
      const shown = this.shownOf(view);
      if (shown === view.fields) return escaped(value);
      const { hidden, replaced } = differenceOf(view.fields, shown);
      return { [TAG]: 'object', value, className, hidden, replaced: this.members(replaced) } satisfies Tagged;
    } catch {
      // A getter may need a relation that was not loaded. That matters only if the value is ever sent.
      return { [TAG]: 'object', value, className, hidden: view.hidden() } satisfies Tagged;
    }
  }

  protected override plain(fields: Fields): unknown {
    return escaped(this.members(fields));
  }

  protected bigint(value: bigint): Tagged {
    return { [TAG]: 'bigint', value: `${value}` };
  }

  protected instanceOf(name: string, fields: Fields): Tagged {
    return { [TAG]: 'object', dto: name, value: this.members(fields) };
  }
}

export function encodeValue(value: unknown, root: string, options: SerializerOptions = {}): string {
  return JSON.stringify(new StoringEncoder(root, options).encode(value));
}

export function decodeValue<T>(json: string, classes?: Classes): T {
  return decoded(JSON.parse(json), classes) as T;
}

function escaped(fields: Fields): unknown {
  return TAG in fields ? { [TAG]: 'object', value: fields } : fields;
}

function decoded(json: unknown, classes: Classes | undefined): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json)) return json.map((item) => decoded(item, classes));
  if (!(TAG in json)) return decodedMembers(json as Fields, classes);
  const tagged = json as Tagged;
  switch (tagged[TAG]) {
    case 'undefined':
      return undefined;
    case 'date':
      return new Date(tagged.value ?? NaN);
    case 'bytes':
      return Buffer.from(tagged.value, 'base64');
    case 'buffer':
      return new Uint8Array(Buffer.from(tagged.value, 'base64')).buffer;
    case 'bigint':
      return BigInt(tagged.value);
    case 'parts':
      return new Parts(tagged.value);
    case 'object':
      return decodedObject(tagged, classes);
  }
}

function decodedObject(
  { value, dto, className, hidden, replaced }: TaggedObject,
  classes: Classes | undefined,
): object {
  const type = dto === undefined ? undefined : classes?.get(dto);
  if (type) return instanceWith(type, decodedMembers(value, classes));
  if (!hidden) return decodedMembers(value, classes);
  const keys = Object.keys(value);
  // What was computed may depend on any value. What was left out depends only on which fields there are.
  const original = replaced && Object.keys(replaced).length > 0 && JSON.stringify(value);
  const isOutdated = (now: Fields): boolean =>
    original
      ? !isDeepStrictEqual(now, decodedMembers(JSON.parse(original) as Fields, classes))
      : Object.keys(now).some((key) => !keys.includes(key));
  return masked(decodedMembers(value, classes), {
    className,
    hidden,
    replaced: replaced && decodedMembers(replaced, classes),
    isOutdated,
  });
}

/** In place, since the object has only just been parsed. */
function decodedMembers(fields: Fields, classes: Classes | undefined): Fields {
  for (const key of Object.keys(fields)) fields[key] = decoded(fields[key], classes);
  return fields;
}

/** Made as class-transformer makes it, but with the stored fields in place of all that its constructor sets. */
function instanceWith(type: Type<object>, fields: Fields): object {
  const instance = new type() as Fields;
  for (const key of Object.keys(instance)) if (!Object.hasOwn(fields, key)) delete instance[key];
  return Object.assign(instance, fields);
}
