import { mediaTypeOf, textOfArtifacts, type Artifact, type Part } from '@a2a/protocol';
import type { FilePart, TextPart, UserModelMessage } from 'ai';
import { decodeBuffer } from 'encoding-sniffer';
import { isUtf8 } from 'node:buffer';

/** Whether the model's provider fetches a file by this URL. */
export type TakesUrl = (url: string, mediaType: string) => boolean;

const UTF8_UNLESS_MARKED = { transportLayerEncodingLabel: 'utf-8' };
const UNKNOWN_TYPE = 'application/octet-stream';
const MEDIA = /^(image\/(?!svg)|audio\/|video\/|application\/pdf$)/;
const DATA_URL = /^data:([^;,]*)[^,]*;base64,/;

/** A caller's parts as a message to the model. */
export function userMessageOf(parts: readonly Part[], takesUrl: TakesUrl): UserModelMessage {
  const content = parts.map(withDataUrlAsBytes).map((part) => contentOf(part, takesUrl));
  const texts = content.filter((item) => item.type === 'text');
  // Some servers take a list of parts only from models that see images.
  return { role: 'user', content: texts.length < content.length ? content : texts.map(({ text }) => text).join('\n') };
}

/** Parts as text alone: data as JSON, text files with their content, and other files by name. */
export function plainTextOf(parts: readonly Part[]): string {
  return parts
    .map(withDataUrlAsBytes)
    .map((part) => readableOf(part) ?? labelOf(part))
    .join('\n');
}

export function artifactsTextOf(artifacts?: readonly Artifact[]): string {
  return textOfArtifacts(artifacts, (part) => plainTextOf([part]));
}

/** Cuts text to a length, never inside a character, and says that it did. */
export function clipped(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}\n[${text.length - length} more characters left out]`;
}

function contentOf(part: Part, takesUrl: TakesUrl): TextPart | FilePart {
  const { raw, url, filename } = part;
  const mediaType = mediaTypeOf(part) ?? UNKNOWN_TYPE;
  const text = readableOf(part);
  if (text !== undefined) return { type: 'text', text };
  if (url !== undefined && !takesUrl(url, mediaType)) return { type: 'text', text: labelOf(part) };
  return { type: 'file', data: raw ?? url!, mediaType, filename };
}

function readableOf(part: Part): string | undefined {
  if (part.text !== undefined) return part.text;
  if (part.data !== undefined) return JSON.stringify(part.data);
  const mediaType = mediaTypeOf(part) ?? UNKNOWN_TYPE;
  if (part.raw === undefined || MEDIA.test(mediaType)) return undefined;
  const bytes = Buffer.from(part.raw, 'base64');
  return mediaType.startsWith('text/') || isUtf8(bytes)
    ? `${labelOf(part)}\n${decodeBuffer(bytes, UTF8_UNLESS_MARKED)}`
    : undefined;
}

function labelOf({ filename, mediaType, url }: Part): string {
  return `[${['File', filename, mediaType && `(${mediaType})`, url && `at ${url}`].filter(Boolean).join(' ')}]`;
}

function withDataUrlAsBytes(part: Part): Part {
  const [prefix, mediaType] = DATA_URL.exec(part.url ?? '') ?? [];
  if (!prefix) return part;
  // Encoded afresh, since the AI SDK would take anything that parses as a URL for one, and hand it to the provider.
  const raw = Buffer.from(part.url!.slice(prefix.length), 'base64').toString('base64');
  return { raw, filename: part.filename, mediaType: part.mediaType ?? mediaType };
}
