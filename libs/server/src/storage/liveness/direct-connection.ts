import type pg from 'pg';
import type { Statement } from '../database/database.js';
import type { ConnectionConfig } from '../database/server.js';

/** What to do with the payloads of each channel. */
export type ChannelHandlers = Record<string, (payload: string) => void>;

/** The connection on which a process hears of other processes' commits, and holds the lock that shows it alive. */
export class DirectConnection {
  private readonly client: pg.Client;
  isBroken = false;
  /** Whether a query is waiting for its answer. */
  isBusy = false;

  constructor(
    config: ConnectionConfig,
    silenceMs: number,
    private readonly handlers: ChannelHandlers,
    onBreak: () => void,
  ) {
    this.client = new config.Client({ ...config, query_timeout: silenceMs });
    this.client.on('error', () => {
      if (this.isBroken) return;
      this.close();
      onBreak();
    });
    this.client.on('notification', ({ channel, payload = '' }) => handlers[channel]?.(payload));
  }

  async open(): Promise<void> {
    const statements = Object.keys(this.handlers).map((channel) => `LISTEN ${channel};`);
    await this.client.connect();
    await this.client.query(statements.join(''));
  }

  /** A failure breaks the connection. */
  async query<Row>({ text }: Statement, values: unknown[]): Promise<Row[]> {
    this.isBusy = true;
    try {
      return (await this.client.query(text, values)).rows as Row[];
    } catch (error) {
      this.close();
      throw error;
    } finally {
      this.isBusy = false;
    }
  }

  close(): void {
    this.isBroken = true;
    this.client.end().catch(() => {});
  }
}
