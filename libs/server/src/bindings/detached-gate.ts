import { Inject, Injectable, type CanActivate, type ExecutionContext, type Type } from '@nestjs/common';
import { GUARDS_METADATA } from '@nestjs/common/constants.js';
import { ApplicationConfig, ContextIdFactory, ModuleRef } from '@nestjs/core';
import { ExecutionContextHost } from '@nestjs/core/helpers/execution-context-host.js';
import { Authenticator } from '../auth/authenticator.js';
import { passGuards } from '../auth/custom.auth.js';
import type { Origin } from './dispatcher.js';
import { bindingOf } from './http/binding-controller.decorator.js';
import { CONTROLLERS } from './http/controller-routes.js';
import type { JsonRpcController } from './json-rpc/json-rpc.controller.js';

export type Admission = Pick<Origin, 'caller' | 'native'>;

/**
 * Admits a request that no controller sees: a WebSocket message or a gRPC call. It meets the guards that a JSON-RPC
 * request meets, under the same class and handler, so the host's marks and rate limits hold for it too.
 */
@Injectable()
export class DetachedGate {
  private readonly controller: Type<JsonRpcController>;

  constructor(
    @Inject(CONTROLLERS) controllers: Type[],
    private readonly config: ApplicationConfig,
    private readonly moduleRef: ModuleRef,
    private readonly authenticator: Authenticator,
  ) {
    this.controller = controllers.find((controller) => bindingOf(controller) === 'jsonRpc')!;
  }

  async admit(request: object, response: object): Promise<Admission> {
    const { handle } = this.controller.prototype as { handle: () => unknown };
    const context: ExecutionContext = new ExecutionContextHost([request, response], this.controller, handle);
    const own = (Reflect.getMetadata(GUARDS_METADATA, this.controller) ?? []) as (Type<CanActivate> | CanActivate)[];
    const scoped = this.config.getGlobalRequestGuards().length > 0 ? await this.scopedGuardsFor(request) : [];
    const guards = [...this.config.getGlobalGuards(), ...scoped, ...own.filter((guard) => typeof guard !== 'function')];
    if (guards.length > 0) await passGuards(guards, context);
    return { caller: await this.authenticator.identify(context), native: { request, response } };
  }

  private scopedGuardsFor(request: object): Promise<CanActivate[]> {
    const contextId = ContextIdFactory.create();
    this.moduleRef.registerRequestByContextId(request, contextId);
    const wrappers = this.config.getGlobalRequestGuards();
    return Promise.all(
      wrappers.map(({ token }) => this.moduleRef.resolve<CanActivate>(token, contextId, { strict: false })),
    );
  }
}
