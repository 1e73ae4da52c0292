import type { Part } from 'nest-a2a/client/plain';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';

const MAX_NAME_CHARACTERS = 60;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** Saves a file if a folder was chosen, and says what became of it. One given by URL is never fetched. */
export async function receiveFile(part: Part, folder: string | undefined): Promise<string> {
  if (part.raw === undefined) return `File ${[part.filename, `at ${part.url}`].filter(Boolean).join(' ')}`;
  const { extension } = await import('mime-types');
  const name = safeName(part.filename) || ['file', extension(part.mediaType ?? '')].filter(Boolean).join('.');
  const bytes = Buffer.from(part.raw, 'base64');
  if (folder === undefined) return `File ${name} (${bytes.length} bytes). Keep it with --save <folder>`;
  return `Saved ${await saveNew(folder, name, bytes)} (${bytes.length} bytes)`;
}

/** The last segment of an agent's file name, without what a shell, a file system or a reader would take for more. */
export function safeName(given = ''): string {
  const segment = given.split(/[\\/]/).at(-1)!.normalize();
  const tail = Array.from(segment.replace(/[^\p{L}\p{M}\p{N} ._+()-]/gu, '_')).slice(-MAX_NAME_CHARACTERS);
  const name = tail.join('').replace(/^[ .-]+|[ .]+$/g, '');
  return WINDOWS_DEVICE.test(name) ? `_${name}` : name;
}

/** Creating exclusively neither overwrites a file nor follows a link. */
async function saveNew(folder: string, filename: string, bytes: Buffer): Promise<string> {
  await mkdir(folder, { recursive: true });
  const { name, ext } = parse(filename);
  for (let copy = 1; ; copy++) {
    const path = join(folder, copy === 1 ? filename : `${name}-${copy}${ext}`);
    try {
      await writeFile(path, bytes, { flag: 'wx' });
      return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}
