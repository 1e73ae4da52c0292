import type { CanActivate, Type } from '@nestjs/common';
import type { ApplicationConfig } from '@nestjs/core';
import type { InstanceWrapper } from '@nestjs/core/injector/instance-wrapper.js';
import type { Module } from '@nestjs/core/injector/module.js';
import { instanceFor, type InstanceFor } from '../nest/scoped-instances.js';

/** The application's global guards, for a skill whose metadata they could not see when they ran on the A2A route. */
export class GlobalGuards {
  constructor(
    private readonly config: ApplicationConfig,
    private readonly providers: InstanceWrapper[],
  ) {}

  all(): InstanceFor<CanActivate>[] {
    return [
      ...this.config.getGlobalGuards().map((guard) => () => guard),
      ...this.config
        .getGlobalRequestGuards()
        .map((wrapper) => instanceFor<CanActivate>(wrapper, wrapper.host!.injectables)),
    ];
  }

  /** Whether a guard that a skill of this module names is one of them. A throttler that ran twice would count twice. */
  include(guard: CanActivate | Type<CanActivate>, module: Module): boolean {
    const instances = this.config.getGlobalGuards();
    if (typeof guard !== 'function') return instances.includes(guard);
    const own = module.injectables.get(guard);
    const provided = this.providers.filter(({ instance }) => instances.includes(instance as CanActivate));
    return !!own && [...provided, ...this.config.getGlobalRequestGuards()].some((global) => areMadeAlike(global, own));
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
