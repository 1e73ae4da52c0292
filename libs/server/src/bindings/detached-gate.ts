import { Inject, Injectable, type CanActivate, type ExecutionContext, type Type } from '@nestjs/common';
import { Authenticator } from '../auth/authenticator.js';
import { Guards, passGuards } from '../auth/guards.js';
import { ExecutionContextHost, GUARDS_METADATA } from '../nest/internals.js';
import type { Origin } from './dispatcher.js';
import { bindingOf } from './http/binding-controller.decorator.js';
import { CONTROLLERS } from './http/controller-routes.js';
import type { JsonRpcController } from './json-rpc/json-rpc.controller.js';

export type Admission = Pick<Origin, 'caller' | 'native'>;

/**
 * Admits a request that no controller sees: a WebSocket message or a gRPC call. It meets the guards that a JSON-RPC
 * request meets, under the same class and handler, so the app's decorators and rate limits hold for it too.
 */
@Injectable()
export class DetachedGate {
  private readonly controller: Type<JsonRpcController>;

  constructor(
    @Inject(CONTROLLERS) controllers: Type[],
    private readonly guards: Guards,
    private readonly authenticator: Authenticator,
  ) {
    this.controller = controllers.find((controller) => bindingOf(controller) === 'jsonRpc')!;
  }

  async admit(request: object, response: object): Promise<Admission> {
    const { handle } = this.controller.prototype as { handle: () => unknown };
    const context: ExecutionContext = new ExecutionContextHost([request, response], this.controller, handle);
    const own = (Reflect.getMetadata(GUARDS_METADATA, this.controller) ?? []) as (Type<CanActivate> | CanActivate)[];
    const guards = [
      ...this.guards.global(),
      ...own.filter((guard) => typeof guard !== 'function').map((guard) => () => guard),
    ];
    if (guards.length > 0) await passGuards(guards, context);
    return { caller: await this.authenticator.identify(context), native: { request, response } };
  }
}
