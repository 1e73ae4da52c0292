import type { A2aError } from '@a2a/protocol';
import { Injectable, type Type } from '@nestjs/common';
import type { OutgoingHttpHeaders } from 'node:http';
import { Authenticator } from '../../auth/authenticator.js';
import { ownerOf } from '../../auth/caller.js';
import { ExecutionContextHost } from '../../nest/internals.js';
import { AgentElsewhere } from '../agent-elsewhere.js';
import { BindingSettings } from '../bindings.settings.js';
import { callerErrorOf } from '../caller-error.js';
import type { Origin } from '../dispatcher.js';
import { releaseAll, RequestMemory, type RequestHolds } from '../request-memory.js';
import { extensionsIn } from '../service-parameters.js';
import { AgentPaths } from './agent-paths.js';
import { restErrorOf } from './http-error.js';
import type { HttpExchange } from './http-exchange.js';
import { HttpPaths } from './http-paths.js';
import { assertNotRebound } from './rebinding.js';
import { httpStatusOf } from './request-body.js';

/** Turns an HTTP request into a call, for every binding that runs on HTTP. */
@Injectable()
export class HttpGate {
  constructor(
    private readonly settings: BindingSettings,
    private readonly agents: AgentPaths,
    private readonly authenticator: Authenticator,
    private readonly paths: HttpPaths,
    private readonly memory: RequestMemory,
  ) {}

  /** The controller and its method are what the app's guards see as the class and the handler. */
  async admit<T>(exchange: HttpExchange, controller: Type<T>, method: keyof T): Promise<Origin> {
    assertNotRebound(exchange.incoming, this.settings, this.settings.singleUser);
    const handler = (controller.prototype as T)[method] as () => unknown;
    const context = new ExecutionContextHost([exchange.request, exchange.response], controller, handler);
    const caller = await this.authenticator.identify(context);
    const { readFor } = exchange.body();
    if (readFor) Object.assign(exchange.request, await readFor(ownerOf(caller)));
    const { memory, requestMemory } = this.holdsFor(exchange, ownerOf(caller));
    return {
      agent: this.agents.agentAt(exchange),
      caller,
      memory,
      requestMemory,
      native: exchange,
      extensions: extensionsIn(exchange.extensions),
      lastEventId: exchange.header('last-event-id'),
      publicUrl: () => this.paths.publicUrl(exchange),
      onHangUp: (listener) => exchange.onClose(listener),
    };
  }

  /** They last until the response is over. */
  holdsFor(exchange: HttpExchange, owner: string): RequestHolds {
    const { cost, hold } = exchange.body();
    const holds = this.memory.admit(owner, cost, hold);
    exchange.terms = { stallMs: this.settings.limits.stallMs, ...holds };
    // A caller may have hung up already, and its request is served all the same.
    if (exchange.outgoing.destroyed) setImmediate(releaseAll, holds);
    else exchange.onClose(() => releaseAll(holds));
    return holds;
  }

  /** Answers with an error in the form that every binding but JSON-RPC has. */
  refuse(exchange: HttpExchange, thrown: unknown, headers?: OutgoingHttpHeaders): void {
    const error = callerErrorOf(thrown);
    exchange.sendJson(httpStatusOf(error), restErrorOf(error), { ...headers, ...this.headersFor(exchange, error) });
  }

  headersFor(exchange: HttpExchange, error: A2aError): OutgoingHttpHeaders {
    if (error instanceof AgentElsewhere) return { location: this.paths.movedTo(error.agentId, exchange) };
    const { reason, details } = error;
    const scheme = this.authenticator.scheme?.httpAuthSecurityScheme?.scheme;
    if (reason === 'UNAUTHENTICATED' && scheme) return { 'www-authenticate': scheme };
    return details.retryAfterSeconds ? { 'retry-after': `${details.retryAfterSeconds}` } : {};
  }
}
