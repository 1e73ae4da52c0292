import { A2aError, essenceOf, jsonTextOf, parseJson } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { finished } from 'node:stream/promises';
import readRawBody from 'raw-body';
import { ShortOfMemory, type Hold } from '../../concurrency/hold.js';
import { BindingSettings } from '../bindings.settings.js';
import { CAPTURED_BODY, type ClaimedBody } from '../platform/claimed-body.js';
import { closeWithConnection } from '../platform/pipelined.js';
import { RequestMemory, SHORT_BYTES, UNIDENTIFIED } from '../request-memory.js';
import { StallWatch } from '../stalls.js';
import { UnsupportedBodyType, type Captured } from './request-body.js';
import { Shedder } from './shedder.js';

/** Reads the bodies of the module's routes. A long one is read only for a known caller, and once there is memory for it. */
@Injectable()
export class BodyReader {
  constructor(
    private readonly settings: BindingSettings,
    private readonly memory: RequestMemory,
    private readonly shedder: Shedder,
  ) {}

  /** Never rejects. It leaves the outcome on the request, for `capturedBody`, unless it has answered the request. */
  async capture(request: Captured, response: ServerResponse): Promise<ClaimedBody> {
    try {
      const length = this.declaredLengthOf(request);
      if (request.readableEnded) return this.parse(request, this.bytesReadByApp(request));
      if (length !== undefined && length <= SHORT_BYTES) {
        const claimed = this.parse(request, await this.readShort(request));
        if (this.shedder.mayShed(request, claimed.body)) await this.shedder.shed(request, response, claimed.body);
        return claimed;
      }
      const readFor = (owner: string): Promise<ClaimedBody> => this.captureLong(request, response, owner, length);
      const owner = await this.memory.ownerByHeaders(request);
      if (owner !== undefined) return await readFor(owner);
      request[CAPTURED_BODY] = { readFor };
      return {};
    } catch (error) {
      return refuse(request, error);
    }
  }

  private declaredLengthOf({ headers, httpVersionMajor }: IncomingMessage): number | undefined {
    const { 'content-type': type = '', 'content-encoding': encoding, 'content-length': length } = headers;
    if (Number(length) > this.settings.limits.bodyBytes) throw this.tooLarge();
    // A web page can post other types to a local agent without asking first.
    if (!/^application\/([\w.-]+\+)?json$/.test(essenceOf(type))) throw new UnsupportedBodyType();
    if (encoding && encoding !== 'identity')
      throw new A2aError('INVALID_REQUEST', 'The request must not be compressed');
    if (length !== undefined) return Number(length);
    return headers['transfer-encoding'] || httpVersionMajor > 1 ? undefined : 0;
  }

  private async readShort(request: IncomingMessage): Promise<Buffer> {
    const watch = this.watch(request);
    try {
      return await readRawBody(request, { limit: SHORT_BYTES, length: request.headers['content-length'] });
    } finally {
      watch.stop();
    }
  }

  private async captureLong(
    request: Captured,
    response: ServerResponse,
    owner: string,
    length?: number,
  ): Promise<ClaimedBody> {
    const hold = this.memory.open(owner);
    closeWithConnection(request, response);
    if (response.destroyed) hold.release();
    else response.once('close', () => hold.release());
    try {
      // A stranger's word for the length would let it take, for nothing, what others need.
      const believed = owner === UNIDENTIFIED ? undefined : length;
      await this.memory.resizeInTime(hold, this.memory.costOf(believed ?? SHORT_BYTES));
      const rawBody = await this.readLong(request, hold, length);
      const text = jsonTextOf(rawBody);
      const cost = this.memory.costOfJson(text);
      await this.memory.resizeInTime(hold, cost);
      const json = parseJson(text);
      request[CAPTURED_BODY] = { json, cost, hold };
      return { body: json, rawBody };
    } catch (error) {
      hold.release();
      // A caller who is still writing may not read the answer, and this one says to try again.
      if (error instanceof ShortOfMemory) await this.discard(request);
      return refuse(request, error);
    }
  }

  private async readLong(request: IncomingMessage, hold: Hold, length?: number): Promise<Buffer> {
    const { bodyBytes } = this.settings.limits;
    const [chunks, watch] = [[] as Buffer[], this.watch(request)];
    let size = 0;
    try {
      for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
        chunks.push(chunk);
        watch.moved(chunk.length);
        if ((size += chunk.length) > bodyBytes) throw this.tooLarge();
        if (this.memory.costOf(size) <= hold.bytes) continue;
        await this.memory.resizeInTime(hold, this.memory.costAhead(size, length));
      }
      return Buffer.concat(chunks);
    } finally {
      watch.stop();
    }
  }

  private async discard(request: IncomingMessage): Promise<void> {
    const watch = this.watch(request);
    let size = 0;
    request.on('data', ({ length }: Buffer) => {
      if ((size += length) <= this.settings.limits.bodyBytes) watch.moved(length);
    });
    await finished(request.resume()).catch(() => {});
    watch.stop();
  }

  private parse(request: Captured, rawBody: Buffer): ClaimedBody {
    const text = jsonTextOf(rawBody);
    const cost = this.memory.costOfJson(text);
    const json = parseJson(text);
    request[CAPTURED_BODY] = { json, cost };
    return { body: json, rawBody };
  }

  /** On a server that is not Nest's, as with `http.createServer(expressApp)`, the app's parser comes first. */
  private bytesReadByApp({ rawBody, body = '' }: ClaimedBody): Buffer {
    const kept = rawBody ?? body;
    const bytes = Buffer.isBuffer(kept)
      ? kept
      : Buffer.from(typeof kept === 'string' ? kept : JSON.stringify(kept, unlessRounded));
    if (bytes.length > this.settings.limits.bodyBytes) throw this.tooLarge();
    return bytes;
  }

  private watch(request: IncomingMessage): StallWatch {
    return new StallWatch(this.settings.limits.stallMs, () => request.destroy());
  }

  private tooLarge(): A2aError {
    return new A2aError(
      'REQUEST_TOO_LARGE',
      `The request is larger than the limit of ${this.settings.limits.bodyBytes} bytes`,
    );
  }
}

function refuse(request: Captured, error: unknown): ClaimedBody {
  const refusal =
    error instanceof A2aError ? error : new A2aError('INVALID_REQUEST', 'The request body did not arrive whole');
  request[CAPTURED_BODY] = { error: refusal };
  request.resume();
  return {};
}

/** Once another parser has read a number this large, nothing can tell whether it is the one that was sent. */
function unlessRounded(key: string, value: unknown): unknown {
  if (typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  throw A2aError.invalidField(key.slice(0, 100), 'is a number too large to be read exactly. Send it as a string');
}
