import { Pool } from 'undici';

export const TOKEN = 'token-of-the-benchmark';
export const SECOND_TOKEN = 'token-of-a-second-caller';

export interface Reply {
  status: number;
  retryAfter?: string | string[];
  body: string;
}

/** HTTP at as little cost as possible, since the callers share the machine with the servers that they measure. */
export class HttpCaller {
  private readonly pool: Pool;
  private readonly headers: Record<string, string>;

  constructor({ url }: { url: string }, version = '1.0', token = TOKEN) {
    this.pool = new Pool(url, { keepAliveTimeout: 2000, keepAliveMaxTimeout: 2000 });
    this.headers = { 'content-type': 'application/json', authorization: `Bearer ${token}`, 'a2a-version': version };
  }

  /** With `onData` the body is passed on as it comes, and the reply has none. */
  request(path: string, body?: object, onData?: (chunk: Buffer) => void): Promise<Reply> {
    const json = Buffer.isBuffer(body) ? body : JSON.stringify(body);
    const options = { path, method: body ? 'POST' : 'GET', headers: this.headers, body: json };
    const chunks: Buffer[] = [];
    const reply: Reply = { status: 0, body: '' };
    return new Promise((resolve, reject) => {
      this.pool.dispatch(options, {
        onRequestStart() {},
        onResponseStart(_controller, status, headers) {
          reply.status = status;
          reply.retryAfter = headers['retry-after'];
        },
        onResponseData: (_controller, chunk) => (onData ? onData(chunk) : void chunks.push(chunk)),
        onResponseEnd: () => resolve(Object.assign(reply, { body: Buffer.concat(chunks).toString() })),
        onResponseError: (_controller, error) => reject(error),
      });
    });
  }

  async json<T>(path: string, body?: object): Promise<T> {
    return JSON.parse((await this.request(path, body)).body) as T;
  }

  async events<T>(path: string, body: object): Promise<T[]> {
    const lines = (await this.request(path, body)).body.split('\n');
    return lines.filter((line) => line.startsWith('data:')).map((line) => JSON.parse(line.slice(5)) as T);
  }
}
