import { ERROR_CODES } from '@a2a/protocol';
import { Get, Post, Req, Res } from '@nestjs/common';
import { callerErrorOf } from '../../bindings/caller-error.js';
import { A2aController } from '../../bindings/http/a2a-controller.decorator.js';
import { HttpExchange, type AppRequest, type AppResponse } from '../../bindings/http/http-exchange.js';
import { HttpGate } from '../../bindings/http/http-gate.js';
import { ServedIf } from '../../bindings/http/served-if.decorator.js';
import { OperatorActions } from './operator.actions.js';
import { OperatorGate } from './operator.gate.js';
import { address, deliverySearch, parametersOf, taskSearch, turnAddress } from './operator.requests.js';
import { TaskInspector } from './task.inspector.js';
import { WorkloadInspector } from './workload.inspector.js';

/** The owner of the memory that their requests take. */
const OPERATORS = 'operators';

const HEADERS = {
  'cache-control': 'no-store',
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

/** The console's view across callers. A request meets the app's global guards, and then the operator check. */
@A2aController()
@ServedIf((settings) => settings.console?.operator !== undefined)
export class OperatorController {
  constructor(
    private readonly callers: HttpGate,
    private readonly operators: OperatorGate,
    private readonly inspector: TaskInspector,
    private readonly workload: WorkloadInspector,
    private readonly actions: OperatorActions,
  ) {}

  @Get('console/api/tasks')
  tasks(@Req() request: AppRequest, @Res() response: AppResponse): Promise<void> {
    return this.answer(request, response, 'tasks', (exchange) =>
      this.inspector.list(parametersOf(exchange, taskSearch)),
    );
  }

  @Get('console/api/tasks/:key')
  task(@Req() request: AppRequest, @Res() response: AppResponse): Promise<void> {
    return this.answer(request, response, 'task', (exchange) =>
      this.inspector.timeline(parametersOf(exchange, address).key),
    );
  }

  @Get('console/api/tasks/:key/turns/:turn')
  turn(@Req() request: AppRequest, @Res() response: AppResponse): Promise<void> {
    return this.answer(request, response, 'turn', (exchange) => {
      const { key, turn } = parametersOf(exchange, turnAddress);
      return this.inspector.turn(key, turn, this.callers.holdsFor(exchange, OPERATORS).memory);
    });
  }

  @Post('console/api/tasks/:key/cancel')
  cancel(@Req() request: AppRequest, @Res() response: AppResponse): Promise<void> {
    return this.answer(request, response, 'cancel', (exchange, operator) =>
      this.actions.cancel(
        operator,
        parametersOf(exchange, address).key,
        this.callers.holdsFor(exchange, OPERATORS).memory,
      ),
    );
  }

  @Get('console/api/deliveries')
  deliveries(@Req() request: AppRequest, @Res() response: AppResponse): Promise<void> {
    return this.answer(request, response, 'deliveries', (exchange) =>
      this.workload.deliveries(parametersOf(exchange, deliverySearch)),
    );
  }

  @Post('console/api/deliveries/:key/retry')
  retry(@Req() request: AppRequest, @Res() response: AppResponse): Promise<void> {
    return this.answer(request, response, 'retry', (exchange, operator) =>
      this.actions.retryDelivery(operator, parametersOf(exchange, address).key),
    );
  }

  @Get('console/api/workers')
  workers(@Req() request: AppRequest, @Res() response: AppResponse): Promise<void> {
    return this.answer(request, response, 'workers', () => this.workload.workers());
  }

  /** Writes its own response, which the app's interceptors and filters therefore cannot reshape or cache. */
  private async answer(
    request: AppRequest,
    response: AppResponse,
    method: keyof OperatorController,
    work: (exchange: HttpExchange, operator: string) => Promise<object | void>,
  ): Promise<void> {
    const exchange = new HttpExchange(request, response);
    try {
      const operator = await this.operators.admit(
        exchange,
        async () => (await this.callers.admit(exchange, OperatorController, method)).caller,
      );
      exchange.sendJson(200, (await work(exchange, operator)) ?? {}, HEADERS);
    } catch (thrown) {
      const { reason, message } = callerErrorOf(thrown);
      exchange.sendJson(ERROR_CODES[reason].http, { error: { reason, message } }, HEADERS);
    }
  }
}
