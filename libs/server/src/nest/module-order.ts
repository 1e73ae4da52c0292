import type { OnModuleInit, Type } from '@nestjs/common';
import type { ModulesContainer } from '@nestjs/core';
import type { Module } from '@nestjs/core/injector/module.js';
import { unsupportedNest } from './unsupported.js';

/**
 * Has Nest start a module after all others and stop it before them. Nest goes by distance from the root module, and puts
 * first whatever a global module depends on. So this module must not be global, and nothing may inject from it.
 */
export function startLastAndStopFirst(type: Type, modules: ModulesContainer): void {
  const [, root, ...others] = modules.values();
  const module = others.find(({ metatype }) => metatype === type)!;
  module.distance = -1;
  assertStartsAfter(root, module);
}

/** Nest promises nothing about distances, so this watches its hooks. Left to itself, it starts the root module last. */
function assertStartsAfter(root: Module, module: Module): void {
  let hasRootStarted = false;
  whenStarted(root, () => (hasRootStarted = true));
  whenStarted(module, () => {
    if (hasRootStarted) return;
    throw unsupportedNest(`starts ${module.name} before ${root.name}, so skills would run while providers are closed`);
  });
}

function whenStarted(module: Module, onModuleInit: OnModuleInit['onModuleInit']): void {
  module.addProvider({ provide: Symbol('A2A start order'), useValue: { onModuleInit } });
}

/**
 * Express tries routes in the order of their modules, the root's first, so a catch-all of the application's would take
 * this controller's requests. This moves its module ahead of all but Nest's own, and keeps the order of the rest.
 */
export function routeFirst(controller: Type, modules: ModulesContainer): void {
  for (const [token, module] of [...modules].slice(1)) {
    if (module.controllers.has(controller)) continue;
    modules.delete(token);
    modules.set(token, module);
  }
}
