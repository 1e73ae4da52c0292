import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { listenOnLoopback, LOOPBACK } from './loopback.js';
import { until } from './until.js';

export interface Delivery {
  method: string;
  /** With its query string. */
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export type Responder = (delivery: Delivery, response: ServerResponse) => unknown;

/** A loopback HTTP server that records every request. */
export class RecordingWebhook {
  readonly deliveries: Delivery[] = [];
  /** Replace it to fail, stall or redirect. */
  respond: Responder = (_delivery, response) => response.end();
  port = 0;
  private readonly server = createServer((request, response) => {
    this.record(request, response).catch(() => response.destroy());
  });

  static async start(respond?: Responder): Promise<RecordingWebhook> {
    const webhook = new RecordingWebhook();
    if (respond) webhook.respond = respond;
    await webhook.listen();
    return webhook;
  }

  get url(): string {
    return `http://${LOOPBACK}:${this.port}/`;
  }

  /** After `close()`, listens on the same port again. */
  async listen(): Promise<void> {
    this.port = await listenOnLoopback(this.server, this.port);
  }

  /** The JSON bodies posted so far. */
  bodies<Body = unknown>(): Body[] {
    return this.deliveries.filter(({ method }) => method === 'POST').map(({ body }) => JSON.parse(body) as Body);
  }

  received(matches: (delivery: Delivery) => unknown, timeoutMs?: number): Promise<Delivery> {
    return until(() => this.deliveries.find(matches), timeoutMs);
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  private async record(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', url: path = '', headers } = request;
    const delivery = { method, path, headers, body: await text(request) };
    this.deliveries.push(delivery);
    await this.respond(delivery, response);
  }
}
