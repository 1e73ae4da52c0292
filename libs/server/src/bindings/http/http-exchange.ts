import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { closeWithConnection } from '../platform/pipelined.js';
import type { RequestHolds } from '../request-memory.js';
import { PIECE_BYTES, StallWatch } from '../stalls.js';
import { inPieces, jsonInPieces } from './pieces.js';
import { capturedBody, type RequestBody } from './request-body.js';

/** Express hands over Node's own objects, and Fastify wraps them. */
export type AppRequest = (IncomingMessage | { raw: IncomingMessage }) & {
  protocol?: string;
  host?: string;
  ips?: string[];
  route?: { path: string };
  routeOptions?: { url: string };
};
export type AppResponse =
  ServerResponse | { raw: ServerResponse; hijack(): void; getHeaders(): Record<string, OutgoingHttpHeaders[string]> };

/** A reply whose parts take more memory than this is not put together in one string. */
const LARGE_BYTES = 8 * 2 ** 20;

/** One request and its response, alike on Express and Fastify. */
export class HttpExchange {
  readonly incoming: IncomingMessage;
  readonly outgoing: ServerResponse;
  /** Once the request has been admitted. */
  terms?: RequestHolds & { stallMs: number };

  constructor(
    readonly request: AppRequest,
    readonly response: AppResponse,
  ) {
    this.incoming = 'raw' in request ? request.raw : request;
    this.outgoing = 'raw' in response ? response.raw : response;
    closeWithConnection(this.incoming, this.outgoing);
  }

  /** The `A2A-Version` that the request asks for, by header or query parameter. */
  get version(): string | undefined {
    return this.header('a2a-version') ?? this.parameter('A2A-Version');
  }

  /** The pattern of the route that the request matched. */
  get route(): string {
    return this.request.routeOptions?.url ?? this.request.route!.path;
  }

  /** The `A2A-Extensions` that the request asks for, under the name that 1.0 or 0.3 gives them. */
  get extensions(): string | undefined {
    return this.header('a2a-extensions') ?? this.header('x-a2a-extensions') ?? this.parameter('A2A-Extensions');
  }

  /** By the app's own `trust proxy` setting. Fastify lists the peer among the addresses, and Express does not. */
  get isFromTrustedProxy(): boolean {
    return (this.request.ips?.length ?? 0) > ('raw' in this.request ? 1 : 0);
  }

  header(name: string): string | undefined {
    return this.incoming.headers[name]?.toString() || undefined;
  }

  query(): URLSearchParams {
    const { url = '' } = this.incoming;
    return new URLSearchParams(url.includes('?') ? url.slice(url.indexOf('?')) : '');
  }

  body(): RequestBody {
    return capturedBody(this.incoming);
  }

  /** Calls back when the connection or the response is over, or at once if it already is. */
  onClose(listener: () => void): void {
    if (this.outgoing.destroyed) listener();
    else this.outgoing.on('close', listener);
  }

  /** Takes the response over from the framework, keeping the headers that the app has set. */
  writeHead(status: number, headers: OutgoingHttpHeaders): ServerResponse {
    if (!('hijack' in this.response)) return this.outgoing.writeHead(status, headers);
    this.response.hijack();
    const appHeaders = this.response.getHeaders();
    const vary = [...new Set([appHeaders.vary ?? [], this.outgoing.getHeader('vary') ?? []].flat())].join(', ');
    return this.outgoing.writeHead(status, { ...appHeaders, ...(vary && { vary }), ...headers });
  }

  sendJson(status: number, body: unknown, headers?: OutgoingHttpHeaders): void {
    // The app may have answered already, as an interceptor with a time limit does.
    if (this.outgoing.headersSent) return;
    const { terms } = this;
    const isLarge = terms && terms.memory.bytes + terms.requestMemory.bytes > LARGE_BYTES;
    const json = isLarge ? undefined : JSON.stringify(body);
    const length = json !== undefined && { 'content-length': Buffer.byteLength(json) };
    const response = this.writeHead(status, { 'content-type': 'application/json', ...length, ...headers });
    if (json === undefined) this.pour(jsonInPieces(body), terms!.stallMs);
    else if (terms && json.length > PIECE_BYTES) this.pour(inPieces(json), terms.stallMs);
    else response.end(json);
  }

  /** Writes no faster than the caller reads, and cuts off one who has stopped. */
  private pour(pieces: Iterable<Buffer>, stallMs: number): void {
    const watch = new StallWatch(stallMs, () => this.outgoing.destroy());
    this.onClose(() => watch.stop());
    Readable.from(pieces, { highWaterMark: 1 })
      .on('data', () => watch.moved())
      .on('error', (error) => this.outgoing.destroy(error))
      .pipe(this.outgoing);
  }

  private parameter(name: string): string | undefined {
    return (this.incoming.url?.includes('?') && this.query().get(name)) || undefined;
  }
}
