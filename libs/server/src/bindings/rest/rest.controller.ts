import { A2aError, dialectFor, DIALECTS, type JsonObject, type Operation } from '@a2a/protocol';
import { Delete, Get, Post, Req, Res } from '@nestjs/common';
import { Dispatcher } from '../dispatcher.js';
import { BindingController } from '../http/binding-controller.decorator.js';
import { restErrorOf } from '../http/http-error.js';
import { HttpExchange, type AppRequest, type AppResponse } from '../http/http-exchange.js';
import { HttpGate } from '../http/http-gate.js';
import { SseGateway } from '../http/sse.gateway.js';
import { extensionHeaders } from '../service-parameters.js';
import { replyTypeFor } from './rest-format.js';
import { paramsOf } from './rest-params.js';

/** Read from the request and not by `@Param()`, which would run the app's pipes. */
type RestRequest = AppRequest & { params: Record<string, string> };

const CONFIGS = 'tasks/:taskId/pushNotificationConfigs';

/** The HTTP+JSON binding of A2A 1.0. */
@BindingController('rest')
export class RestController {
  constructor(
    private readonly gate: HttpGate,
    private readonly dispatcher: Dispatcher,
    private readonly sse: SseGateway,
  ) {}

  @Post('message\\:send')
  send(@Req() request: RestRequest, @Res() response: AppResponse): Promise<void> {
    return this.serve(new HttpExchange(request, response), 'send', 'send');
  }

  @Post('message\\:stream')
  stream(@Req() request: RestRequest, @Res() response: AppResponse): Promise<void> {
    return this.serve(new HttpExchange(request, response), 'stream', 'stream');
  }

  @Get('tasks')
  list(@Req() request: RestRequest, @Res() response: AppResponse): Promise<void> {
    return this.serve(new HttpExchange(request, response), 'list', 'list');
  }

  /** Fastify cannot match a verb after a parameter. The proto file subscribes by GET, and the prose by POST. */
  @Get('tasks/:id')
  getOrSubscribe(@Req() request: RestRequest, @Res() response: AppResponse): Promise<void> {
    const [, id = request.params.id, verb = 'get'] = /^(.+):(subscribe)$/s.exec(request.params.id) ?? [];
    return this.serve(new HttpExchange(request, response), 'getOrSubscribe', verb as Operation, { id });
  }

  @Post('tasks/:id')
  cancelOrSubscribe(@Req() request: RestRequest, @Res() response: AppResponse): Promise<void> {
    const [, id, verb] = /^(.+):(cancel|subscribe)$/s.exec(request.params.id) ?? [];
    return this.serve(new HttpExchange(request, response), 'cancelOrSubscribe', verb as Operation | undefined, { id });
  }

  @Post(CONFIGS)
  createPushConfig(@Req() request: RestRequest, @Res() response: AppResponse): Promise<void> {
    return this.serve(new HttpExchange(request, response), 'createPushConfig', 'createPushConfig', request.params);
  }

  @Get(CONFIGS)
  listPushConfigs(@Req() request: RestRequest, @Res() response: AppResponse): Promise<void> {
    return this.serve(new HttpExchange(request, response), 'listPushConfigs', 'listPushConfigs', request.params);
  }

  @Get(`${CONFIGS}/:id`)
  getPushConfig(@Req() request: RestRequest, @Res() response: AppResponse): Promise<void> {
    return this.serve(new HttpExchange(request, response), 'getPushConfig', 'getPushConfig', request.params);
  }

  @Delete(`${CONFIGS}/:id`)
  deletePushConfig(@Req() request: RestRequest, @Res() response: AppResponse): Promise<void> {
    return this.serve(new HttpExchange(request, response), 'deletePushConfig', 'deletePushConfig', request.params);
  }

  @Get('extendedAgentCard')
  extendedCard(@Req() request: RestRequest, @Res() response: AppResponse): Promise<void> {
    return this.serve(new HttpExchange(request, response), 'extendedCard', 'extendedCard');
  }

  private async serve(
    exchange: HttpExchange,
    handler: keyof RestController,
    operation: Operation | undefined,
    inPath?: JsonObject,
  ): Promise<void> {
    const type = { 'content-type': replyTypeFor(exchange) };
    try {
      const origin = await this.gate.admit(exchange, RestController, handler);
      if (!operation) throw new A2aError('METHOD_NOT_FOUND', 'A POST to a task must end in :cancel or :subscribe');
      // No other version has these paths, so a request that names none cannot be mistaken.
      const { version } = exchange;
      const dialect = version ? dialectFor(version, ['1.0']) : DIALECTS['1.0'];
      const reply = await this.dispatcher.dispatch({ dialect, operation, params: paramsOf(exchange, inPath) }, origin);
      const headers = extensionHeaders(reply);
      if ('result' in reply) return exchange.sendJson(200, reply.result, { ...type, ...headers });
      void this.sse.send(exchange, reply.stream, {
        headers,
        namesErrors: true,
        results: ({ event }) => [event],
        error: restErrorOf,
      });
    } catch (thrown) {
      this.gate.refuse(exchange, thrown, type);
    }
  }
}
