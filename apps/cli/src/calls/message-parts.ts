import type { Part } from 'nest-a2a/client/plain';
import { basename } from 'node:path';
import { UsageError } from '../exit-code.js';
import { readBytes, readText } from '../user-file.js';

export interface ContentFlags {
  file?: string[];
  data?: string[];
}

/** Standard input is read only when asked for or when there is nothing else, so a script's loop keeps its own. */
export async function partsOf(words: string[], { file = [], data = [] }: ContentFlags): Promise<Part[]> {
  const isEmpty = words.length + file.length + data.length === 0;
  const typed = words.filter((word) => word !== '-').join(' ');
  const piped = words.includes('-') || (isEmpty && !process.stdin.isTTY) ? await readText('-') : '';
  const parts: Part[] = [typed, piped.replace(/\r?\n$/, '')].filter(Boolean).map((text) => ({ text }));
  for (const json of data) parts.push({ data: await jsonOf('--data', json) });
  for (const source of file) parts.push(await attachment(source));
  if (parts.length === 0) throw new UsageError('There is nothing to send. Give text, --file or --data');
  return parts;
}

export async function jsonOf(flag: string, given: string): Promise<unknown> {
  const text = given.startsWith('@') ? await readText(given.slice(1)) : given;
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${flag} is not JSON: ${(error as Error).message}`);
  }
}

async function attachment(source: string): Promise<Part> {
  const { lookup } = await import('mime-types');
  const url = /^https?:\/\//i.test(source) ? URL.parse(source) : null;
  const filename = source === '-' ? undefined : basename(url?.pathname ?? source) || undefined;
  const mediaType = lookup(filename ?? '') || undefined;
  if (url) return { url: url.href, filename, mediaType };
  const raw = (await readBytes(source)).toString('base64');
  return { raw, filename, mediaType: mediaType ?? 'application/octet-stream' };
}
