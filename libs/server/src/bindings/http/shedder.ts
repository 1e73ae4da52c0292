import { isJsonObject } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Admission, OVERLOADED } from '../../engine/intake/admission.js';
import { errorReply, idOf } from '../json-rpc-envelope.js';
import { RequestMemory, UNIDENTIFIED } from '../request-memory.js';
import { restErrorOf } from './http-error.js';

/**
 * Refuses an overloaded process's new tasks before the app sees their requests. A refusal that has come through the
 * framework costs a third of what a small task does, so with enough callers the process would do nothing else.
 */
@Injectable()
export class Shedder {
  constructor(
    private readonly admission: Admission,
    private readonly memory: RequestMemory,
  ) {}

  /** A page could not read a refusal that lacks the app's CORS headers, so its request goes the usual way. */
  mayShed({ headers }: IncomingMessage, body: unknown): boolean {
    return this.admission.isOverloaded && headers.origin === undefined && beginsTask(body);
  }

  /** Answers the request, unless its caller is not known yet or is one who is still served. */
  async shed(request: IncomingMessage, response: ServerResponse, body: unknown): Promise<void> {
    const owner = await this.memory.ownerByHeaders(request);
    if (owner === undefined || owner === UNIDENTIFIED || response.headersSent || !this.admission.sheds(owner)) return;
    const json = JSON.stringify(
      'jsonrpc' in (body as object) ? errorReply(idOf(body), OVERLOADED) : restErrorOf(OVERLOADED),
    );
    const retryAfter = `${OVERLOADED.details.retryAfterSeconds}`;
    response
      .writeHead(503, {
        'content-type': 'application/json',
        'content-length': Buffer.byteLength(json),
        'retry-after': retryAfter,
      })
      .end(json);
  }
}

/** In any dialect and on either binding. In 0.1 an answer looks like a first message, and both have an `id`. */
function beginsTask(body: unknown): boolean {
  const params = isJsonObject(body) && 'jsonrpc' in body ? body.params : body;
  if (!isJsonObject(params) || !isJsonObject(params.message)) return false;
  return params.id === undefined && !params.message.taskId && !params.message.task_id;
}
