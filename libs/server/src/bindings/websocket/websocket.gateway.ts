import { A2aError } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { WebSocketServer } from 'ws';
import { REQUEST_CONTEXT_ID } from '../../nest/internals.js';
import { BindingSettings } from '../bindings.settings.js';
import { DetachedGate } from '../detached-gate.js';
import type { Origin } from '../dispatcher.js';
import type { HttpExchange } from '../http/http-exchange.js';
import { JsonRpcDispatcher } from '../json-rpc/json-rpc.dispatcher.js';
import { RequestMemory } from '../request-memory.js';
import { Channel } from './channel.js';
import { Session, SUBPROTOCOL } from './session.js';

/** The open WebSockets of this process. */
@Injectable()
export class WebSocketGateway {
  private readonly sessions = new Set<Session>();
  private server?: Promise<WebSocketServer>;
  private heartbeat?: NodeJS.Timeout;
  private closed = false;

  constructor(
    private readonly settings: BindingSettings,
    private readonly gate: DetachedGate,
    private readonly dispatcher: JsonRpcDispatcher,
    private readonly memory: RequestMemory,
  ) {}

  async accept(exchange: HttpExchange, origin: Origin, version: string | undefined): Promise<void> {
    const server = await (this.server ??= this.createServer());
    if (this.closed) throw A2aError.unavailable('The agent is shutting down');
    const offered = exchange.header('sec-websocket-protocol')?.split(/\s*,\s*/);
    if (offered?.includes(SUBPROTOCOL) === false) {
      throw new A2aError('INVALID_REQUEST', `The only subprotocol is ${SUBPROTOCOL}`);
    }
    const { incoming, request, response } = exchange;
    if ('hijack' in response) response.hijack();
    server.handleUpgrade(incoming, incoming.socket, Buffer.alloc(0), (socket) => {
      const { stallMs } = this.settings.limits;
      const channel = new Channel(socket, incoming.socket, {
        stallMs,
        owner: origin.memory.owner,
        memory: this.memory,
      });
      const session = new Session(channel, {
        origin,
        version,
        maxRequests: this.settings.limits.socketRequests,
        admit: (body) => this.gate.admit(messageRequestOf(request, body), response),
        dispatcher: this.dispatcher,
        memory: this.memory,
      });
      this.sessions.add(session);
      socket.on('close', () => this.sessions.delete(session));
    });
    this.heartbeat ??= setInterval(
      () => this.sessions.forEach((each) => each.beat()),
      this.settings.keepAliveMs,
    ).unref();
  }

  /** For shutdown, after the streams have ended. */
  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.heartbeat);
    await Promise.all([...this.sessions].map((session) => session.shutDown()));
  }

  private async createServer(): Promise<WebSocketServer> {
    const { WebSocketServer } = await import('ws');
    return new WebSocketServer({
      noServer: true,
      clientTracking: false,
      maxPayload: this.settings.limits.bodyBytes,
      handleProtocols: () => SUBPROTOCOL,
    });
  }
}

/** Each message is a request of its own: the handshake's, with the message for a body and none of its scoped providers. */
function messageRequestOf(handshake: object, body: unknown): object {
  return Object.assign(
    Object.create(handshake, { [REQUEST_CONTEXT_ID]: { value: undefined, writable: true } }) as object,
    { body },
  );
}
