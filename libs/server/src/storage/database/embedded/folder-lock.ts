import { hash } from 'node:crypto';
import { once } from 'node:events';
import { realpath, rm } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const LONGEST_SOCKET_PATH = 100;

/**
 * Keeps other processes out of a folder by listening on a socket. Unlike a lock file, it is free the moment its
 * holder dies, and stays taken however long its holder is busy.
 */
export async function lockFolder(folder: string): Promise<Server> {
  const path = socketPathOf(await realpath(folder));
  if (await answers(path)) {
    throw new Error(`The embedded database in ${folder} is open in another process. Several processes need Postgres`);
  }
  if (process.platform !== 'win32') await rm(path, { force: true });
  const server = createServer((socket) => socket.destroy()).listen(path);
  await once(server, 'listening');
  return server.unref();
}

function socketPathOf(folder: string): string {
  const name = `nest-a2a-${hash('sha256', folder).slice(0, 16)}`;
  if (process.platform === 'win32') return `\\\\.\\pipe\\${name}`;
  const inside = join(folder, 'lock');
  return Buffer.byteLength(inside) <= LONGEST_SOCKET_PATH ? inside : join(tmpdir(), name);
}

async function answers(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
