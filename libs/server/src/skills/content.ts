import { Parts, type Part } from '@a2a/protocol';

/** Text, a file's bytes, parts, or any other value, which becomes a data part. */
export type Content = string | Uint8Array | Parts | object | number | boolean;

export { Parts };

export interface FileOptions {
  filename?: string;
  mediaType?: string;
}

/** Several parts as one output, such as `parts('Here is the chart', file(png))`. */
export function parts(...items: (string | Part | Parts)[]): Parts {
  return new Parts(
    items.flatMap((item) => (typeof item === 'string' || item instanceof Parts ? partsOf(item) : checkedPart(item))),
  );
}

/** A file, by its bytes or by a URL at which the caller can fetch it. */
export function file(source: Uint8Array | URL, options: FileOptions = {}): Parts {
  if (source instanceof URL) return new Parts([{ url: source.href, ...options }]);
  if (!ArrayBuffer.isView(source)) throw new TypeError('file() takes bytes or a URL object');
  const raw = Buffer.from(source.buffer, source.byteOffset, source.byteLength).toString('base64');
  return new Parts([{ raw, mediaType: 'application/octet-stream', ...options }]);
}

export function partsOf(content: Content): Part[] {
  if (typeof content === 'string') return [{ text: content }];
  if (content instanceof Parts) return content.parts;
  if (ArrayBuffer.isView(content)) return file(content as Uint8Array).parts;
  return [{ data: asJson(content) }];
}

/** A copy as JSON gives it back, so that what streams show is what is stored, whatever the skill does with its own. */
export function asJson<T>(value: T): T {
  const json = JSON.stringify(value);
  if (json === undefined) throw new TypeError(`A ${typeof value} cannot be sent as JSON`);
  return JSON.parse(json) as T;
}

function checkedPart(part: Part): Part {
  const { text, raw, url, data, metadata } = part;
  const strings = [text, raw, url].filter((value) => value !== undefined);
  if (strings.length + Number(data !== undefined) !== 1 || strings.some((value) => typeof value !== 'string')) {
    throw new TypeError('A part holds exactly one of text, raw (base64) and url as a string, or else data');
  }
  return data === undefined && !metadata ? { ...part } : asJson(part);
}
