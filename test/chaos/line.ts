import { setTimeout as sleep } from 'node:timers/promises';
import { EventStream, RpcCaller, type HeaderValues, type RpcReply } from '../support/index.js';
import { shortened, Shortener } from './bulk.js';
import { MIB, STALL_MS, type Hardships } from './evidence.js';

/** How long an API process may be silent before the other is tried. Keep-alives count, so a stream that hangs is kept. */
const SILENCE_MS = 15_000;
/** Added for each MiB of a large task, since nothing is heard while it is sent and stored. */
const SILENCE_MS_PER_MIB = 2000;
const RETRY_MS = 100;
/** Far enough into a response to be inside a large frame. */
const STALL_AT_BYTES = 256 * 1024;

export interface LineOptions {
  /** Which API it tries first. */
  first?: number;
  bulkBytes?: number;
  /** How many times it stops reading in the middle of a response. */
  stalls?: number;
}

/** One caller's line to the agent. Like a careful client, it repeats a call that met an outage, on the other API. */
export class Line {
  readonly hardships: Hardships = { busy: 0, stalls: 0, cutOffs: 0 };
  private turn: number;

  constructor(
    private readonly apis: string[],
    private readonly caller: string,
    private readonly giveUp: AbortSignal,
    private readonly options: LineOptions = {},
  ) {
    this.turn = options.first ?? 0;
  }

  reply<Result>(method: string, params: object): Promise<RpcReply<Result>> {
    return this.exchange(method, params, {}, (response, watch) => this.replyIn<Result>(response, watch));
  }

  async call<Result>(method: string, params: object): Promise<Result> {
    const { result, error } = await this.reply<Result>(method, params);
    if (error) throw new Error(`${method} was refused: ${JSON.stringify(error)}`);
    return result;
  }

  /** The stream may break off, so its reader has to be able to resume. */
  open(method: string, params: object, headers: HeaderValues = {}): Promise<EventStream | RpcReply<never>> {
    return this.exchange(method, params, headers, async (response, watch) =>
      response.headers.get('content-type')?.startsWith('text/event-stream')
        ? new EventStream(this.watched(response, watch))
        : this.replyIn<never>(response, watch),
    );
  }

  private async exchange<T>(
    method: string,
    params: object,
    headers: HeaderValues,
    read: (response: Response, watch: SilenceWatch) => Promise<T>,
  ): Promise<T> {
    for (;;) {
      this.giveUp.throwIfAborted();
      const rpc = new RpcCaller(this.apis[this.turn++ % this.apis.length], headers).as(`${this.caller}-token`);
      const watch = new SilenceWatch(
        SILENCE_MS + (SILENCE_MS_PER_MIB * (this.options.bulkBytes ?? 0)) / MIB,
        this.giveUp,
      );
      let pauseMs = RETRY_MS;
      try {
        const response = await rpc.request(method, params, watch.signal);
        if (response.status !== 503) return await read(response, watch);
        this.hardships.busy++;
        pauseMs = 1000 * Number(response.headers.get('retry-after')) || pauseMs;
        await response.arrayBuffer();
      } catch {
        // The process is dead or frozen, or it has cut this reader off.
      }
      watch.stop();
      await sleep(pauseMs);
    }
  }

  private async replyIn<Result>(response: Response, watch: SilenceWatch): Promise<RpcReply<Result>> {
    const isShort = Number(response.headers.get('content-length') ?? Infinity) < STALL_AT_BYTES;
    const text = await (isShort ? response : this.watched(response, watch)).text();
    watch.stop();
    return JSON.parse(shortened(text)) as RpcReply<Result>;
  }

  /** The response with its bulk shortened, read with a stall if one is due. */
  private watched({ body }: Response, watch: SilenceWatch): Response {
    const [reader, shortener] = [(body as ReadableStream<Uint8Array>).getReader(), new Shortener()];
    let [bytes, hasStalled] = [0, false];
    const next = async (): Promise<Buffer | undefined> => {
      if (bytes > STALL_AT_BYTES && !hasStalled && this.hardships.stalls < (this.options.stalls ?? 0)) {
        hasStalled = true;
        this.hardships.stalls++;
        await sleep(2 * STALL_MS);
      }
      watch.heard();
      const { value } = await reader.read();
      bytes += value?.length ?? 0;
      return value && shortener.add(value);
    };
    const pieces = new ReadableStream<Uint8Array>({
      pull: async (controller) => {
        const piece = await next().catch((error: unknown) => {
          if (hasStalled && !watch.signal.aborted) this.hardships.cutOffs++;
          watch.stop();
          throw error;
        });
        if (piece) return controller.enqueue(piece);
        watch.stop();
        controller.close();
      },
      cancel: () => reader.cancel().finally(() => watch.stop()),
    });
    return new Response(pieces);
  }
}

/** Aborts one request after a silence, or when its caller gives up. */
class SilenceWatch {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private readonly abort = (): void => this.controller.abort();
  private timer?: NodeJS.Timeout;

  constructor(
    limitMs: number,
    private readonly giveUp: AbortSignal,
  ) {
    this.timer = setTimeout(this.abort, limitMs).unref();
    giveUp.addEventListener('abort', this.abort);
  }

  heard(): void {
    this.timer?.refresh();
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.giveUp.removeEventListener('abort', this.abort);
  }
}
