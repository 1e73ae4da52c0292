import type { Type } from '@nestjs/common';
import { ContextIdFactory, ModuleRef } from '@nestjs/core';
import { Injector } from '@nestjs/core/injector/injector.js';
import type { InstanceWrapper } from '@nestjs/core/injector/instance-wrapper.js';
import type { Module } from '@nestjs/core/injector/module.js';
import { REQUEST_CONTEXT_ID } from '@nestjs/core/router/request/request-constants.js';
import { unsupportedNest } from './unsupported.js';

/** The instance that serves a request. */
export type InstanceFor<T> = (request: object) => T | Promise<T>;

const injector = new Injector();

export function isScoped(wrapper: InstanceWrapper): boolean {
  return !wrapper.isDependencyTreeStatic() || wrapper.isTransient;
}

export function instanceFor<T>(wrapper: InstanceWrapper, collection: Module['providers']): InstanceFor<T> {
  if (!isScoped(wrapper)) return () => wrapper.instance as T;
  const module = wrapper.host!;
  // These are first called for a request, which is too late to find one gone.
  if (!('loadPerContext' in injector && 'isDependencyTreeDurable' in wrapper && REQUEST_CONTEXT_ID)) {
    throw unsupportedNest('has another way to make request-scoped providers');
  }
  return (request) => {
    const contextId = ContextIdFactory.getByRequest(request);
    Object.defineProperty(request, REQUEST_CONTEXT_ID, { value: contextId });
    // A durable provider outlives the request, so it is given only what the app's strategy chose.
    const provided = wrapper.isDependencyTreeDurable() ? contextId.payload : Object.assign(request, contextId.payload);
    moduleRefOf(module).registerRequestByContextId(provided, contextId);
    return injector.loadPerContext(wrapper.instance as T, module, collection, contextId, wrapper);
  };
}

/** An enhancer as a decorator names it, with the dependencies of the skill's own module. */
export function enhancerFor<T extends object>(enhancer: T | Type<T>, module: Module): InstanceFor<T> {
  if (typeof enhancer !== 'function') return () => enhancer;
  const wrapper = module.injectables.get(enhancer);
  if (wrapper) return instanceFor(wrapper, module.injectables);
  // Nest does not look for the enhancers of a provider that comes from a value or a factory.
  let made: Promise<T> | undefined;
  return () => (made ??= moduleRefOf(module).create(enhancer));
}

function moduleRefOf(module: Module): ModuleRef {
  return module.getProviderByKey<ModuleRef>(ModuleRef).instance;
}
