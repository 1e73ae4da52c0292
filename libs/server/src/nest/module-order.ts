import type { Type } from '@nestjs/common';
import type { ModulesContainer } from '@nestjs/core';

/**
 * Has Nest start a module after all others and stop it before them. Nest goes by distance from the root module, and puts
 * first whatever a global module depends on. So this module must not be global, and nothing may inject from it.
 */
export function startLastAndStopFirst(type: Type, modules: ModulesContainer): void {
  for (const module of modules.values()) if (module.metatype === type) module.distance = -1;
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
