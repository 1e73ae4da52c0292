import { signal } from '@preact/signals';
import { createParser } from 'eventsource-parser';
import { isJsonObject } from '../protocol.js';
import { credentialHeaders } from '../shell/credentials.js';
import { jsonIn, Refusal } from '../shell/refusal.js';

/** One server-sent event, or the whole of a plain reply. */
export interface Frame {
  number: number;
  /** Since the request was sent. */
  ms: number;
  id?: string;
  data: string;
}

const KEPT_FRAMES = 200;

const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

let lastId = 0;

/** One JSON-RPC request to an ordinary endpoint, with what came back on the wire. */
export class Exchange<Result = unknown> {
  readonly id = ++lastId;
  readonly status = signal<number | undefined>(undefined);
  /** The latest ones. */
  readonly frames = signal<Frame[]>([]);
  private readonly body: string;
  private readonly headers: Record<string, string>;
  private readonly shownCredentials = credentialHeaders('$A2A_TOKEN');

  constructor(
    private readonly url: string,
    readonly method: string,
    params: object,
    headers?: Record<string, string>,
  ) {
    this.body = JSON.stringify({ jsonrpc: '2.0', id: this.id, method, params });
    this.headers = { 'Content-Type': 'application/json', 'A2A-Version': '1.0', ...headers };
  }

  /** The same request for a shell. It names a variable for the secret, so it is safe to paste into a report. */
  get curl(): string {
    return [
      `curl -N ${quoted(this.url)}`,
      ...Object.entries(this.headers).map(([name, value]) => `-H ${quoted(`${name}: ${value}`)}`),
      ...Object.entries(this.shownCredentials).map(([name, value]) => `-H "${name}: ${value}"`),
      `-d ${quoted(this.body)}`,
    ].join(' \\\n  ');
  }

  /** Yields the results that arrived together. Throws a Refusal for an error. */
  async *results(signal?: AbortSignal): AsyncGenerator<Result[]> {
    const started = performance.now();
    const headers = { ...this.headers, ...credentialHeaders() };
    const response = await fetch(this.url, { method: 'POST', headers, body: this.body, signal });
    this.status.value = response.status;
    for await (const events of eventsOf(response)) {
      const [ms, count] = [performance.now() - started, this.frames.value.at(-1)?.number ?? 0];
      const frames = events.map((event, index) => ({ ...event, ms, number: count + index + 1 }));
      this.frames.value = [...this.frames.value, ...frames].slice(-KEPT_FRAMES);
      const replies = events.map(({ data }) => jsonIn(data));
      const results = replies.filter((reply) => isJsonObject(reply) && 'result' in reply) as { result: Result }[];
      yield results.map(({ result }) => result);
      // An error is always the last of a stream.
      if (results.length < replies.length) throw Refusal.of(response, replies.at(-1));
    }
  }

  async result(): Promise<Result> {
    const results: Result[] = [];
    for await (const batch of this.results()) results.push(...batch);
    return results[0];
  }
}

async function* eventsOf(response: Response): AsyncGenerator<Pick<Frame, 'id' | 'data'>[]> {
  if (!response.headers.get('content-type')?.startsWith('text/event-stream')) {
    yield [{ data: await response.text() }];
    return;
  }
  const events: Pick<Frame, 'id' | 'data'>[] = [];
  const parser = createParser({ onEvent: (event) => events.push(event) });
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  for (let read; !(read = await reader.read()).done;) {
    parser.feed(read.value);
    if (events.length > 0) yield events.splice(0);
  }
}
