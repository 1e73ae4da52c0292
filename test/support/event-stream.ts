import type { StreamResponse } from '@a2a/protocol';

export interface RpcError {
  code: number;
  message: string;
  data?: Record<string, unknown>[];
}

export interface RpcReply<Result> {
  jsonrpc: string;
  id: unknown;
  result: Result;
  error?: RpcError;
}

export interface Frame<Data> {
  id?: string;
  data: Data;
}

/** Reads server-sent events whose data is JSON, only as fast as the test asks for them. */
export class EventStream<Data = RpcReply<StreamResponse>> {
  /** The frames read so far. */
  readonly frames: Frame<Data>[] = [];
  readonly comments: string[] = [];
  private readonly reader: ReadableStreamDefaultReader<string>;
  private lines: string[] = [];
  private position = 0;
  private partial = '';

  constructor(readonly response: Response) {
    if (!response.body) throw new Error(`HTTP ${response.status} has no body`);
    this.reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  }

  /** The next frame, or undefined once the server has ended the stream. */
  async next(): Promise<Frame<Data> | undefined> {
    let id: string | undefined;
    const data: string[] = [];
    for (let line = await this.nextLine(); line !== undefined; line = await this.nextLine()) {
      if (line.startsWith(':')) this.comments.push(line);
      else if (line.startsWith('id:')) id = line.slice(3).trim();
      else if (line.startsWith('data:')) data.push(line.slice(5));
      else if (line === '' && data.length > 0) {
        this.frames.push({ id, data: JSON.parse(data.join('\n')) as Data });
        return this.frames.at(-1);
      }
    }
    return undefined;
  }

  async find(matches: (data: Data) => unknown): Promise<Frame<Data>> {
    for (let frame = await this.next(); frame; frame = await this.next()) if (matches(frame.data)) return frame;
    throw new Error(`The stream ended before ${matches.toString()}. Last frame: ${JSON.stringify(this.frames.at(-1))}`);
  }

  /** Reads to the end, and gives the data of every frame since the start. */
  async all(): Promise<Data[]> {
    while (await this.next());
    return this.frames.map(({ data }) => data);
  }

  /** Drops the connection. */
  close(): Promise<void> {
    return this.reader.cancel();
  }

  private async nextLine(): Promise<string | undefined> {
    while (this.position === this.lines.length) {
      const { done, value } = await this.reader.read();
      if (done) return undefined;
      this.lines = value.split('\n');
      this.lines[0] = this.partial + this.lines[0];
      this.partial = this.lines.pop() ?? '';
      this.position = 0;
    }
    return this.lines[this.position++];
  }
}
