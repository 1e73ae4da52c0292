import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Socket } from 'node:net';
import pg from 'pg';
import { createDatabase, hasPostgres, skipUnless, type TestDatabase } from '../../../../../../test/support/index.js';
import { SchemaNames } from '../schema-names.js';
import { clientClassFor } from './client.js';
import { queryInSchema } from './query-in-schema.js';
import { withBinaryTextArrays } from './text-arrays.js';

const Client = clientClassFor(new SchemaNames('a2a'));

skipUnless(hasPostgres, describe)('what is assumed of pg', () => {
  let database: TestDatabase;
  let pool: pg.Pool;
  beforeAll(async () => {
    database = await createDatabase();
    pool = new pg.Pool({ connectionString: database.url, Client, max: 1 });
  });
  afterAll(() => pool.end().then(() => database.remove()));

  async function rowsFrom(client: pg.Client, text: string, values?: unknown[]) {
    await client.connect();
    return (await client.query(text, values).finally(() => client.end())).rows;
  }

  it("a query's own submit() can put a statement ahead of it, in the same transaction", async () => {
    const text = "SELECT current_setting('search_path') = $1 AS chosen";
    expect((await queryInSchema(pool, 'elsewhere', text, ['elsewhere'])).rows).toEqual([{ chosen: true }]);
    await expect(queryInSchema(pool, 'elsewhere', 'SELECT 1 / 0')).rejects.toThrow('division by zero');
    expect((await pool.query(text, ['elsewhere'])).rows).toEqual([{ chosen: false }]);
  });

  it('a client reads pg.defaults only while it is made', async () => {
    pg.defaults.statement_timeout = 12_345;
    try {
      const client = new Client({ connectionString: database.url });
      expect(pg.defaults.statement_timeout).toBe(12_345);
      expect(await rowsFrom(client, 'SHOW statement_timeout')).toEqual([{ statement_timeout: '0' }]);
    } finally {
      pg.defaults.statement_timeout = false;
    }
  });

  it('a client keeps the process id that it was greeted with, by which a pooler is known', async () => {
    const client = new Client({ connectionString: database.url });
    const [{ pid }] = await rowsFrom(client, 'SELECT pg_backend_pid() AS pid');
    expect(client.processID).toBe(pid);
  });

  it('a Buffer is sent as a binary parameter, and arrays are read with its parser', async () => {
    const [text, texts] = ['SELECT $1::text[] AS texts', ['"é",\\', '', null]];
    expect((await pool.query(text, withBinaryTextArrays(text, [texts]))).rows).toEqual([{ texts }]);
  });

  it('each write to a socket is one whole message, as the embedded database needs', async () => {
    const writes: Buffer[] = [];
    const socket = new Socket();
    const client = new Client({ connectionString: database.url, ssl: false, stream: () => socket });
    await client.connect();
    const write = socket.write.bind(socket);
    socket.write = (message: Buffer) => (writes.push(message), write(message));
    await client.query('SELECT $1::int', [1]);
    socket.write = write;
    await client.end();
    expect(writes.map((message) => message.toString('latin1', 0, 1)).join('')).toBe('PBDES');
    expect(writes.filter((message) => message.length !== 1 + message.readInt32BE(1))).toEqual([]);
  });
});
