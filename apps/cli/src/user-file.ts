import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { getSystemErrorMap } from 'node:util';
import { UsageError } from './exit-code.js';

/** A file's bytes, or for `-` those of standard input. */
export async function readBytes(path: string): Promise<Buffer> {
  try {
    return await (path === '-' ? buffer(process.stdin) : readFile(path));
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    throw new UsageError(`Cannot read ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`);
  }
}

/** UTF-8, or UTF-16 with a byte-order mark. Anything else is refused, since its letters would change unnoticed. */
export async function readText(path: string): Promise<string> {
  const { decodeBuffer } = await import('encoding-sniffer');
  const bytes = await readBytes(path);
  const text = decodeBuffer(bytes, { transportLayerEncodingLabel: 'utf-8' });
  const unreadable = text.search(bytes.includes('\ufffd') ? /\0/ : /[\0\ufffd]/);
  if (unreadable < 0) return text;
  const line = text.slice(0, unreadable).split('\n').length;
  throw new UsageError(`${path === '-' ? 'standard input' : path}:${line}: is not UTF-8 text. Save it as UTF-8`);
}
