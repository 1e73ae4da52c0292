import type { A2aError } from '@a2a/protocol';
import { Post, Req, Res } from '@nestjs/common';
import { AgentElsewhere } from '../agent-elsewhere.js';
import { callerErrorOf } from '../caller-error.js';
import { BindingController } from '../http/binding-controller.decorator.js';
import { HttpExchange, type AppRequest, type AppResponse } from '../http/http-exchange.js';
import { HttpGate } from '../http/http-gate.js';
import { httpStatusOf, UnsupportedBodyType } from '../http/request-body.js';
import { SseGateway } from '../http/sse.gateway.js';
import { errorReply, idOf, requestOf, resultReply, type JsonRpcId } from '../json-rpc-envelope.js';
import { extensionHeaders } from '../service-parameters.js';
import { JsonRpcDispatcher } from './json-rpc.dispatcher.js';

/** Errors that proxies and HTTP clients act on. Every other JSON-RPC reply has the status 200. */
const HTTP_LEVEL = new Set(['UNAUTHENTICATED', 'PERMISSION_DENIED', 'REQUEST_TOO_LARGE', 'UNAVAILABLE']);

@BindingController('jsonRpc')
export class JsonRpcController {
  constructor(
    private readonly gate: HttpGate,
    private readonly dispatcher: JsonRpcDispatcher,
    private readonly sse: SseGateway,
  ) {}

  /** Writes its own response, which the app's interceptors and filters therefore cannot reshape. */
  @Post(['', 'rpc'])
  async handle(@Req() request: AppRequest, @Res() response: AppResponse): Promise<void> {
    const exchange = new HttpExchange(request, response);
    let id: JsonRpcId = null;
    try {
      id = idOf(exchange.body().json);
      const origin = await this.gate.admit(exchange, JsonRpcController, 'handle');
      // A long one may have been read only now.
      const body = exchange.body();
      id = idOf(body.json);
      if (body.error) throw body.error;
      const reply = await this.dispatcher.dispatch(requestOf(body.json), exchange.version, origin);
      const headers = extensionHeaders(reply);
      if ('result' in reply) return exchange.sendJson(200, resultReply(id, reply.result), headers);
      void this.sse.send(exchange, reply.stream, {
        headers,
        bare: reply.dialect.version === '0.1',
        results: ({ event, final }) => reply.write(event, final).map((result) => resultReply(id, result)),
        error: (error) => errorReply(id, error),
      });
    } catch (thrown) {
      const error = callerErrorOf(thrown);
      exchange.sendJson(statusOf(error), errorReply(id, error), this.gate.headersFor(exchange, error));
    }
  }
}

function statusOf(error: A2aError): number {
  const isAboutRequest = error instanceof UnsupportedBodyType || error instanceof AgentElsewhere;
  return isAboutRequest || HTTP_LEVEL.has(error.reason) ? httpStatusOf(error) : 200;
}
