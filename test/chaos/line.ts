import { setTimeout as sleep } from 'node:timers/promises';
import { EventStream, RpcCaller, type HeaderValues, type RpcReply } from '../support/index.js';

/** How long one API process is given before the other is tried. */
const REQUEST_MS = 15_000;
const RETRY_MS = 100;

/** One caller's line to the agent. Like a careful client, it repeats a call that met an outage, on the other API. */
export class Line {
  private turn: number;

  constructor(
    private readonly apis: string[],
    private readonly caller: string,
    private readonly giveUp: AbortSignal,
    first = 0,
  ) {
    this.turn = first;
  }

  reply<Result>(method: string, params: object): Promise<RpcReply<Result>> {
    return this.exchange(method, params, {}, async (response) => (await response.json()) as RpcReply<Result>);
  }

  async call<Result>(method: string, params: object): Promise<Result> {
    const { result, error } = await this.reply<Result>(method, params);
    if (error) throw new Error(`${method} was refused: ${JSON.stringify(error)}`);
    return result;
  }

  /** The stream breaks off when its time is up, so its reader has to be able to resume. */
  open(method: string, params: object, headers: HeaderValues = {}): Promise<EventStream | RpcReply<never>> {
    return this.exchange(method, params, headers, async (response) =>
      response.headers.get('content-type')?.startsWith('text/event-stream')
        ? new EventStream(response)
        : ((await response.json()) as RpcReply<never>),
    );
  }

  private async exchange<T>(
    method: string,
    params: object,
    headers: HeaderValues,
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    for (;;) {
      this.giveUp.throwIfAborted();
      const rpc = new RpcCaller(this.apis[this.turn++ % this.apis.length], headers).as(`${this.caller}-token`);
      try {
        const response = await rpc.request(method, params, AbortSignal.timeout(REQUEST_MS));
        if (response.status !== 503) return await read(response);
        await response.arrayBuffer();
      } catch {
        // The process is dead or frozen.
      }
      await sleep(RETRY_MS);
    }
  }
}
