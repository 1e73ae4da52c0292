import { PGlite } from '@electric-sql/pglite';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { clientClassFor } from '../pg/client.js';
import type { SchemaNames } from '../schema-names.js';
import type { PostgresServer } from '../server.js';
import { EmbeddedSocket, SharedSession } from './embedded-socket.js';
import { lockFolder } from './folder-lock.js';

const IN_MEMORY = 'memory://';

export async function openEmbeddedServer(folder: string, schema: SchemaNames): Promise<PostgresServer> {
  if (folder === IN_MEMORY) return serve(await PGlite.create(), schema);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const lock = await lockFolder(folder);
  try {
    return serve(await PGlite.create(await dataFolderIn(folder)), schema, () => lock.close());
  } catch (error) {
    lock.close();
    throw error;
  }
}

/** A new database is made aside and then moved into place, so an interrupted first boot leaves nothing half made. */
async function dataFolderIn(folder: string): Promise<string> {
  const data = join(folder, 'postgres');
  if (existsSync(data)) return data;
  const draft = `${data}.new`;
  await rm(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  await rename(draft, data);
  return data;
}

function serve(pglite: PGlite, schema: SchemaNames, afterClose?: () => void): PostgresServer {
  const session = new SharedSession(pglite);
  const config = {
    user: 'postgres',
    ssl: false,
    Client: clientClassFor(schema),
    stream: () => new EmbeddedSocket(session),
  };
  return {
    kind: 'embedded',
    schema,
    config,
    directConfig: config,
    async close() {
      await session.turn.acquire();
      await pglite.close();
      afterClose?.();
    },
  };
}
