import { ForbiddenException, Injectable, type ExecutionContext, type CanActivate, type Type } from '@nestjs/common';
import { ApplicationConfig, DiscoveryService, ModuleRef } from '@nestjs/core';
import { isObservable, lastValueFrom } from 'rxjs';
import type { InstanceWrapper, NestModuleRef } from '../nest/internals.js';
import { instanceFor, type InstanceFor } from '../nest/scoped-instances.js';

/** Finds guards for the calls on which Nest does not run them itself: skills, WebSocket messages and gRPC. */
@Injectable()
export class Guards {
  constructor(
    private readonly config: ApplicationConfig,
    private readonly discovery: DiscoveryService,
    private readonly moduleRef: ModuleRef,
  ) {}

  /** One that the application provides keeps its own module's dependencies. Any other is made here. */
  async resolve(guard: Type<CanActivate> | CanActivate): Promise<CanActivate> {
    if (typeof guard !== 'function') return guard;
    try {
      return this.moduleRef.get(guard, { strict: false });
    } catch {
      return this.moduleRef.create(guard);
    }
  }

  global(): InstanceFor<CanActivate>[] {
    return [
      ...this.config.getGlobalGuards().map((guard) => () => guard),
      ...this.config
        .getGlobalRequestGuards()
        .map((wrapper) => instanceFor<CanActivate>(wrapper, wrapper.host!.injectables)),
    ];
  }

  /** Whether a guard that a skill of this module names is a global one too. A throttler that ran twice would count twice. */
  isGlobal(guard: CanActivate | Type<CanActivate>, module: NestModuleRef): boolean {
    const instances = this.config.getGlobalGuards();
    if (typeof guard !== 'function') return instances.includes(guard);
    const own = module.injectables.get(guard);
    const provided = this.discovery
      .getProviders()
      .filter(({ instance }) => instances.includes(instance as CanActivate));
    return !!own && [...provided, ...this.config.getGlobalRequestGuards()].some((global) => areMadeAlike(global, own));
  }
}

/** Runs guards in order, as Nest does. The context's first argument is the request. */
export async function passGuards(guards: InstanceFor<CanActivate>[], context: ExecutionContext): Promise<void> {
  for (const instanceOf of guards) {
    const verdict = await (await instanceOf(context.getArgByIndex(0))).canActivate(context);
    if (!(isObservable(verdict) ? await lastValueFrom(verdict) : verdict)) throw new ForbiddenException();
  }
}

/** The same class is not enough, since each may be given other settings. */
function areMadeAlike(one: InstanceWrapper, other: InstanceWrapper): boolean {
  const [these, those] = [one, other].map((wrapper) => [
    wrapper.metatype,
    ...(wrapper.getCtorMetadata() ?? []),
    ...(wrapper.getPropertiesMetadata() ?? []).flatMap((property) => [property.key, property.wrapper]),
  ]);
  return these.length === those.length && these.every((part, index) => part === those[index]);
}
