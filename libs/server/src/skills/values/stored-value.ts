import { Parts } from '@a2a/protocol';
import type { Type } from '@nestjs/common';
import { types } from 'node:util';
import type { Fields } from './class-transformer/decorators.js';
import { masked, maskingOf, type ClassView } from './class-view.js';
import { bufferOf, Encoder, type Special } from './encoder.js';
import type { SerializerOptions } from './sent-value.js';

/** Marks a value that JSON has no form for. An object of the user's that has this key is marked too. */
const TAG = '$';

type Tagged =
  | { [TAG]: 'undefined' }
  | { [TAG]: 'date'; value: string | null }
  | { [TAG]: 'bytes' | 'buffer'; value: string }
  | { [TAG]: 'parts'; value: Parts['parts'] }
  | { [TAG]: 'object'; value: Fields; hidden?: string[]; replaced?: Fields; class?: string };

/** The classes whose instances come back as such, by a name that means the same in every process. */
export type Classes = ReadonlyMap<string, Type<object>>;

/** Keeps Dates, bytes and parts. An instance becomes a plain object that shows a caller no more than the instance did. */
export class StoringEncoder extends Encoder {
  protected special(value: Special): Tagged {
    if (value === undefined) return { [TAG]: 'undefined' };
    if (value instanceof Parts) return { [TAG]: 'parts', value: value.parts };
    if (types.isDate(value)) return { [TAG]: 'date', value: value.toJSON() };
    return { [TAG]: ArrayBuffer.isView(value) ? 'bytes' : 'buffer', value: bufferOf(value).toString('base64') };
  }

  protected view(view: ClassView): unknown {
    // First, since it finds a circular reference.
    const value = this.members(view.fields);
    const masking = maskingOf(view);
    if (!masking) return escaped(value);
    return {
      [TAG]: 'object',
      value,
      hidden: masking.hidden,
      replaced: this.members(masking.replaced),
    } satisfies Tagged;
  }

  protected override plain(fields: Fields): unknown {
    return escaped(this.members(fields));
  }

  protected instanceOf(name: string, fields: Fields): Tagged {
    return { [TAG]: 'object', class: name, value: this.members(fields) };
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
    case 'parts':
      return new Parts(tagged.value);
    case 'object': {
      const { value, hidden, replaced = {} } = tagged;
      const fields = decodedMembers(value, classes);
      const type = tagged.class === undefined ? undefined : classes?.get(tagged.class);
      if (type) return instanceWith(type, fields);
      return hidden ? masked(fields, { hidden, replaced: decodedMembers(replaced, classes) }) : fields;
    }
  }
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
