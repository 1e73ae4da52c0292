import type { IncomingMessage, ServerResponse } from 'node:http';
import readRawBody from 'raw-body';
import type { A2aListenerOptions, ListenerSettings } from './listener-options.interface.js';
import { NotificationDispatcher, type NotificationHandler } from './notification.dispatcher.js';
import { NotificationRefusal } from './notification.refusal.js';
import { MemoryHandledStore } from './repeats/memory.store.js';
import { NotificationVerifier } from './verification/notification.verifier.js';

/** The whole listener as a handler of Node's HTTP requests. It needs no Nest. */
export class NotificationReceiver {
  private readonly verifier: NotificationVerifier;
  private readonly dispatcher: NotificationDispatcher;

  /** `onError` hears of each refusal, and of each handler that failed. */
  constructor(
    options: A2aListenerOptions,
    private readonly onError: (error: Error) => void = () => {},
  ) {
    this.verifier = new NotificationVerifier(options);
    // A notification must not be forgotten while its signature could still be played again.
    const { store, maxAgeMs } = this.settings;
    this.dispatcher = new NotificationDispatcher(store ?? new MemoryHandledStore(maxAgeMs + 60_000));
  }

  get settings(): ListenerSettings {
    return this.verifier.settings;
  }

  on(handler: NotificationHandler): this {
    const unknown = [handler.agent ?? []].flat().find((name) => !Object.hasOwn(this.settings.agents, name));
    if (unknown)
      throw new Error(`${handler.name} listens to the agent "${unknown}", which the listener does not trust`);
    this.dispatcher.add(handler);
    return this;
  }

  /** Serves the listener's path, and leaves any other to `next`. It must come before every body parser. */
  readonly handle = (
    request: IncomingMessage,
    response: ServerResponse,
    next = () => answer(response, 404, 'Not found'),
  ): void => {
    const [, path, query] = /^([^?]*)\??(.*)$/s.exec(request.url ?? '')!;
    if (path !== this.settings.path && path !== `${this.settings.path}/`) return next();
    if (request.method === 'POST') return void this.receive(request, response);
    const challenge = request.method === 'GET' && new URLSearchParams(query).get('validationToken');
    if (challenge) answer(response, 200, challenge);
    else answer(response.setHeader('Allow', 'POST'), 405, 'Notifications are posted');
  };

  private async receive(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const errors = await this.verifier
      .verify({ headers: request.headers, body: () => this.bodyOf(request) })
      .then((notification) => this.dispatcher.dispatch(notification))
      .catch((error: Error) => [error]);
    request.resume();
    const [first] = errors;
    if (!first) response.writeHead(204).end();
    else if (first instanceof NotificationRefusal) answer(response, first.status, first.message);
    else answer(response, 500, 'The notification could not be handled');
    for (const error of errors) this.onError(error);
  }

  private bodyOf(request: IncomingMessage): Promise<Uint8Array> {
    const limit = this.settings.bodyBytes;
    return readRawBody(request, { limit, length: request.headers['content-length'] }).catch(
      (cause: { status?: number }) => {
        if (cause.status === 413)
          throw new NotificationRefusal(413, `The body is larger than the limit of ${limit} bytes`);
        throw new NotificationRefusal(400, 'The body could not be read whole', { cause });
      },
    );
  }
}

/** Always as plain text, since the challenge is echoed. */
function answer(response: ServerResponse, status: number, text: string): void {
  response
    .writeHead(status, { 'Content-Type': 'text/plain; charset=utf-8', 'X-Content-Type-Options': 'nosniff' })
    .end(text);
}
