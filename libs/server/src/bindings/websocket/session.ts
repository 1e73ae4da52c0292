import { A2aError, isJsonObject, jsonTextOf, parseJson, type JsonObject } from '@a2a/protocol';
import { unauthenticated } from '../../auth/caller.js';
import { ownerOf } from '../../auth/caller.js';
import type { Hold } from '../../concurrency/hold.js';
import { succeedsWithin } from '../../concurrency/within.js';
import { callerErrorOf } from '../caller-error.js';
import type { Admission } from '../detached-gate.js';
import type { Origin, StreamReply } from '../dispatcher.js';
import { onExpiry } from '../expiry.js';
import { idOf, requestOf, resultReply, type JsonRpcId } from '../json-rpc-envelope.js';
import type { JsonRpcDispatcher } from '../json-rpc/json-rpc.dispatcher.js';
import { releaseAll, type RequestHolds, type RequestMemory } from '../request-memory.js';
import { socketErrorReply, TooManyRequests } from './binding-errors.js';
import { CloseCode, type Channel } from './channel.js';
import { messageParametersOf } from './message-parameters.js';

export const SUBPROTOCOL = 'a2a.v1';

const FLUSH_MS = 300;

export interface SessionSetup {
  /** The handshake's. */
  origin: Origin;
  version: string | undefined;
  maxRequests: number;
  admit(body: unknown): Promise<Admission>;
  dispatcher: JsonRpcDispatcher;
  memory: RequestMemory;
}

/** A request that has yet to be answered in full. */
class Flight {
  stopped = false;
  /** Set unless the reply is, or may turn out to be, a stream. */
  unary = false;
  done?: Promise<void>;
  private listener?: () => void;

  constructor(readonly id: JsonRpcId) {}

  readonly onHangUp = (listener: () => void): void => {
    if (this.stopped) listener();
    else this.listener = listener;
  };

  stop(): void {
    this.stopped = true;
    this.listener?.();
  }
}

/** The JSON-RPC requests of one connection. Each fails alone. */
export class Session {
  private readonly flights = new Set<Flight>();
  /** Without the subprotocol it is plain JSON-RPC, with none of the binding's own rules and messages. */
  private readonly flightsById?: Map<JsonRpcId, Flight>;

  constructor(
    private readonly channel: Channel,
    private readonly setup: SessionSetup,
  ) {
    if (channel.protocol === SUBPROTOCOL) this.flightsById = new Map();
    channel.onMessage((bytes, reserved) => this.receive(bytes, reserved));
    void channel.closed.then(onExpiry(setup.origin.caller, () => this.expire()));
    void channel.closed.then(() => this.flights.forEach((flight) => flight.stop()));
  }

  beat(): void {
    this.channel.beat();
  }

  async shutDown(): Promise<void> {
    await succeedsWithin(FLUSH_MS, Promise.all([...this.flights].map(async ({ done }) => done)));
    await this.channel.close(CloseCode.GoingAway, 'The agent is shutting down');
  }

  private receive(bytes: Buffer, reserved?: Hold): void {
    const { memory, origin } = this.setup;
    let id: JsonRpcId = null;
    try {
      const text = jsonTextOf(bytes);
      const cost = memory.costOfJson(text);
      if (reserved) memory.resize(reserved, cost);
      const body = parseJson(text);
      id = idOf(body);
      if (this.flightsById && isNotification(body)) return this.onNotification(body);
      if (this.flightsById?.has(id)) {
        // Under the id itself, the error would end the request that rightly has it.
        const taken = JSON.stringify(id).slice(0, 100);
        id = null;
        throw new A2aError('INVALID_REQUEST', `Invalid request: the id ${taken} is that of a request in flight`);
      }
      if (this.flights.size >= this.setup.maxRequests) throw new TooManyRequests(this.setup.maxRequests);
      const holds = memory.admit(ownerOf(origin.caller), cost, reserved);
      reserved = undefined;
      const flight = new Flight(id);
      this.flights.add(flight);
      if (id !== null) this.flightsById?.set(id, flight);
      flight.done = this.serve(flight, body, holds);
    } catch (error) {
      this.channel.send(socketErrorReply(id, callerErrorOf(error)));
    } finally {
      reserved?.release();
    }
  }

  private onNotification({ method, params }: JsonObject): void {
    const flight = method === 'ws/CancelStream' ? this.flightsById?.get(idOf(params)) : undefined;
    if (flight && !flight.unary) flight.stop();
  }

  private async serve(flight: Flight, body: unknown, holds: RequestHolds): Promise<void> {
    const { origin, version, dispatcher } = this.setup;
    try {
      const request = requestOf(body);
      flight.unary = !dispatcher.streams(request.method, version);
      const parameters = messageParametersOf(body as JsonObject, version);
      const admitted = await this.setup.admit(body);
      const call = Object.assign(
        {},
        origin,
        admitted,
        holds,
        { lastEventId: undefined, onHangUp: flight.onHangUp },
        parameters,
      );
      const reply = await dispatcher.dispatch(request, version, call);
      if ('result' in reply) this.channel.send(resultReply(flight.id, reply.result));
      else await this.relay(flight, reply);
    } catch (thrown) {
      const error = callerErrorOf(thrown);
      if (error.reason === 'UNAUTHENTICATED') this.expire();
      else this.channel.send(socketErrorReply(flight.id, error));
    } finally {
      this.flights.delete(flight);
      this.flightsById?.delete(flight.id);
      // The reply is in memory until the peer has read it.
      if (this.channel.backlog) void this.channel.backlog.then(() => releaseAll(holds));
      else releaseAll(holds);
    }
  }

  private async relay(flight: Flight, { stream, write }: StreamReply): Promise<void> {
    const { id } = flight;
    for await (const batch of stream) {
      if (flight.stopped) break;
      // In a function of its own, since this loop's variables last for as long as it waits for the next batch.
      batch.forEach(({ event, final }) => {
        for (const result of write(event, final)) this.channel.send(resultReply(id, result));
      });
      while (this.channel.backlog) await this.channel.backlog;
    }
    if (this.flightsById) this.channel.send({ jsonrpc: '2.0', method: 'ws/StreamEnd', params: { id } });
  }

  private expire(): void {
    for (const flight of this.flights) {
      this.channel.send(socketErrorReply(flight.id, unauthenticated()));
      flight.stop();
    }
    void this.channel.close(CloseCode.AuthenticationRequired, 'The credentials are no longer valid');
  }
}

function isNotification(body: unknown): body is JsonObject {
  return isJsonObject(body) && body.id === undefined && typeof body.method === 'string';
}
