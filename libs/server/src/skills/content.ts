import { Parts, type Part } from '@a2a/protocol';
import { plainToInstance } from 'class-transformer';
import { types } from 'node:util';
import type { Fields } from './values/class-transformer/decorators.js';
import { viewOfRestored } from './values/class-view.js';
import { bufferOf } from './values/encoder.js';
import { sentValueOf, type SerializerOptions } from './values/sent-value.js';

/** Text, a file's bytes, parts, or any other value, which becomes a data part. */
export type Content = string | Uint8Array | ArrayBuffer | Parts | object | number | boolean;

export { Parts };

export interface FileOptions {
  /** The name that the caller is given for the file. @default none */
  filename?: string;
  /** What kind of file it is. @default application/octet-stream for bytes, and none for a URL */
  mediaType?: string;
}

/** What `parts()` was given, since the serializer options of the skill that will output it are not known there. */
const sources = new WeakMap<Parts, (Part | Parts)[]>();

/** Several parts as one output, such as `parts('Here is the chart', file(png))`. */
export function parts(...items: (string | Part | Parts)[]): Parts {
  const source = items.map((item) => (typeof item === 'string' ? { text: item } : item));
  const made = new Parts(serialized(source, {}));
  sources.set(made, source);
  return made;
}

/** A file, by its bytes or by a URL at which the caller can fetch it. */
export function file(source: Uint8Array | ArrayBuffer | URL, options: FileOptions = {}): Parts {
  if (source instanceof URL) return new Parts([{ url: source.href, ...options }]);
  if (!isBytes(source)) throw new TypeError('file() takes bytes or a URL object');
  return new Parts([{ raw: bufferOf(source).toString('base64'), mediaType: 'application/octet-stream', ...options }]);
}

export function partsOf(content: Content, options: SerializerOptions): Part[] {
  if (typeof content === 'string') return [{ text: content }];
  if (isBytes(content)) return file(content).parts;
  if (!(content instanceof Parts)) return [{ data: sentValueOf(content, 'The content', options) }];
  const source = Object.keys(options).length > 0 && sources.get(content);
  return source ? serialized(source, options) : content.parts;
}

/** For what a skill returns or yields, to which the `type` of its `@SerializeOptions()` applies too. */
export function resultPartsOf(content: Content, options: SerializerOptions): Part[] {
  return partsOf(isBytes(content) || content instanceof Parts ? content : asDeclaredType(content, options), options);
}

/** A plain object, or each one in a list, as an instance of the options' `type`. */
export function asDeclaredType<T>(value: T, options: SerializerOptions): T {
  const { type } = options;
  if (!type || typeof value !== 'object' || value === null || value instanceof type) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => asDeclaredType(item, options)) as T;
  return viewOfRestored(value as Fields, options)?.className === type.name
    ? value
    : (plainToInstance(type, value, options) as T);
}

/** A copy of the protocol's own objects, without their undefined members. */
export function asJson<T>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}

function isBytes(value: unknown): value is Uint8Array | ArrayBuffer {
  return ArrayBuffer.isView(value) || types.isArrayBuffer(value);
}

function serialized(items: (Part | Parts)[], options: SerializerOptions): Part[] {
  return items.flatMap((item) => (item instanceof Parts ? partsOf(item, options) : checkedPart(item, options)));
}

function checkedPart(part: Part, options: SerializerOptions): Part {
  const { text, raw, url, data } = part;
  const strings = [text, raw, url].filter((value) => value !== undefined);
  if (strings.length + Number(data !== undefined) !== 1 || strings.some((value) => typeof value !== 'string')) {
    throw new TypeError('A part holds exactly one of text, raw (base64) and url as a string, or else data');
  }
  return sentValueOf(part, 'The part', options);
}
