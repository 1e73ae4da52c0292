import type { Part } from './model/message.js';

/** A part's media type without parameters, or undefined for a file that names none. */
export function mediaTypeOf(part: Part): string | undefined {
  if (part.mediaType) return essenceOf(part.mediaType);
  if (part.text !== undefined) return 'text/plain';
  return part.data === undefined ? undefined : 'application/json';
}

/** Whether one of `modes`, which may hold ranges such as `image/*`, covers a media type. */
export function acceptsMediaType(modes: readonly string[], mediaType: string): boolean {
  const range = `${mediaType.split('/')[0]}/*`;
  return modes.map(essenceOf).some((mode) => mode === mediaType || mode === range || mode === '*/*');
}

export function essenceOf(mediaType: string): string {
  const essence = mediaType.split(';', 1)[0].trim().toLowerCase();
  return essence === 'text' ? 'text/plain' : essence;
}
