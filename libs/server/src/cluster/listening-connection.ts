import pg from 'pg';
import type { Statement } from '../database/database.js';
import { CHANNEL } from '../store/sql/fragments.js';

/** Longer than an event loop is ever likely to be busy, since giving the connection up also gives up its lock. */
const SILENCE_MS = 25_000;

/** The connection on which a process hears of other processes' commits, and holds the lock that shows it alive. */
export class ListeningConnection {
  private readonly client: pg.Client;
  isBroken = false;

  constructor(config: pg.ClientConfig, onNews: (sender: number, key: string) => void, onBreak: () => void) {
    this.client = new pg.Client({ ...config, query_timeout: SILENCE_MS });
    this.client.on('error', () => {
      if (this.isBroken) return;
      void this.close();
      onBreak();
    });
    this.client.on('notification', ({ channel, payload = '' }) => {
      const [sender, key] = payload.split(' ');
      if (channel === CHANNEL) onNews(Number(sender), key);
    });
  }

  async open(): Promise<void> {
    await this.client.connect();
    await this.client.query(`LISTEN ${CHANNEL}`);
  }

  async query<Row>({ text }: Statement, values: unknown[]): Promise<Row[]> {
    return (await this.client.query(text, values)).rows as Row[];
  }

  async close(): Promise<void> {
    this.isBroken = true;
    await this.client.end().catch(() => {});
  }
}
