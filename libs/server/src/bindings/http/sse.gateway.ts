import type { A2aError } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { ServerResponse } from 'node:http';
import { succeedsWithin } from '../../concurrency/within.js';
import type { StreamEntry } from '../../engine/streams/task-stream.js';
import { BindingSettings } from '../bindings.settings.js';
import { callerErrorOf } from '../caller-error.js';
import { drained, PIECE_BYTES } from '../stalls.js';
import type { HttpExchange } from './http-exchange.js';
import { inPieces, jsonInPieces } from './pieces.js';

/** How a binding says entries and errors. */
export interface SseFormat {
  /** Whether a frame is its data line alone, with no id to resume from. */
  bare?: boolean;
  /** Whether an error is an event of the type `error`, without which REST clients take it for an empty event. */
  namesErrors?: boolean;
  headers?: Record<string, string>;
  results(entry: StreamEntry): unknown[];
  error(error: A2aError): unknown;
}

const HEADERS = {
  'content-type': 'text/event-stream',
  // The second directive keeps compression middleware from buffering, and the last header does so for nginx.
  'cache-control': 'no-cache, no-transform',
  'x-accel-buffering': 'no',
};

/** After a frame with an id, some clients would make an empty event of a comment with a blank line after it. */
const KEEP_ALIVE = ': keep-alive\n';
/** Clients of 0.1 would drop a frame that begins with a comment. */
const BARE_KEEP_ALIVE = ': keep-alive\n\n';

const FLUSH_MS = 300;

/** Writes streams as server-sent events, no faster than each client reads. */
@Injectable()
export class SseGateway {
  private readonly open = new Map<ServerResponse, { closed: Promise<unknown>; keepAlive: string }>();
  private keepAlive?: NodeJS.Timeout;

  constructor(private readonly settings: BindingSettings) {}

  get size(): number {
    return this.open.size;
  }

  async send(exchange: HttpExchange, stream: AsyncIterable<StreamEntry[]>, format: SseFormat): Promise<void> {
    // The app may have answered already, as an interceptor with a time limit does. That closes the stream too.
    if (exchange.outgoing.headersSent) return;
    const response = exchange.writeHead(200, format.headers ? { ...HEADERS, ...format.headers } : HEADERS);
    this.track(exchange, format.bare ? BARE_KEEP_ALIVE : KEEP_ALIVE);
    try {
      for await (const batch of stream) await this.sendBatch(response, batch, format);
    } catch (error) {
      const type = format.namesErrors ? 'event: error\n' : '';
      if (!response.writableEnded) response.write(type + frameOf(format.error(callerErrorOf(error))));
    }
    response.end();
  }

  /** For shutdown, after the streams have ended: a client that does not take its last frames is cut off. */
  async close(): Promise<void> {
    clearInterval(this.keepAlive);
    await succeedsWithin(FLUSH_MS, Promise.all([...this.open.values()].map(({ closed }) => closed)));
    for (const response of this.open.keys()) response.destroy();
  }

  /** Apart from the loop, whose variables last for as long as it waits for the next batch. */
  private async sendBatch(response: ServerResponse, batch: StreamEntry[], format: SseFormat): Promise<void> {
    if (batch.some(({ isLarge }) => isLarge)) return this.write(response, largeFramesOf(batch, format));
    const frames = batch.map((entry) => framesOf(entry, format)).join('');
    if (frames.length > PIECE_BYTES) await this.write(response, inPieces(frames));
    else if (batch.at(-1)?.final) response.end(frames);
    else await this.write(response, [frames]);
  }

  private async write(response: ServerResponse, pieces: Iterable<Buffer | string>): Promise<void> {
    for (const piece of pieces) {
      if (response.destroyed) return;
      if (!response.write(piece)) await drained(response, this.settings.limits.stallMs);
    }
  }

  private track(exchange: HttpExchange, keepAlive: string): void {
    const closed = new Promise<void>((resolve) => exchange.onClose(resolve));
    this.open.set(exchange.outgoing, { closed, keepAlive });
    void closed.then(() => this.open.delete(exchange.outgoing));
    this.keepAlive ??= setInterval(() => {
      for (const [response, stream] of this.open) {
        if (!response.writableEnded && !response.writableNeedDrain) response.write(stream.keepAlive);
      }
    }, this.settings.keepAliveMs).unref();
  }
}

function framesOf(entry: StreamEntry, format: SseFormat): string {
  return format
    .results(entry)
    .map((result) => (format.bare ? frameOf(result) : `id: ${entry.seq}\n${frameOf(result)}`))
    .join('');
}

function* largeFramesOf(batch: StreamEntry[], format: SseFormat): Generator<Buffer | string> {
  for (const entry of batch) {
    for (const result of format.results(entry)) {
      yield format.bare ? 'data: ' : `id: ${entry.seq}\ndata: `;
      yield* jsonInPieces(result);
      yield '\n\n';
    }
  }
}

function frameOf(data: unknown): string {
  return `data: ${JSON.stringify(data)}\n\n`;
}
