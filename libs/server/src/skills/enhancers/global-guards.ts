import type { CanActivate } from '@nestjs/common';
import type { ApplicationConfig } from '@nestjs/core';
import { instanceFor, type InstanceFor } from './scoped-instances.js';

/** The metadata of the compiler, of Nest and of this module, none of which is meant for a guard. */
const FRAMEWORK_KEY = /^(__\w+__|(design|self|optional|scope|a2a):.+|swagger\/.+|path|host|method)$/;

/**
 * The global guards have judged the A2A route, where they could not see a mark such as `@Roles()` on the skill. A
 * skill that has one meets them again, as their handler.
 */
export function globalGuardsFor(targets: object[], config: ApplicationConfig): InstanceFor<CanActivate>[] {
  const keys = targets.flatMap((target) => Reflect.getMetadataKeys(target).map(String));
  if (keys.every((key) => FRAMEWORK_KEY.test(key))) return [];
  return [
    ...config.getGlobalGuards().map((guard) => () => guard),
    ...config.getGlobalRequestGuards().map((wrapper) => instanceFor<CanActivate>(wrapper, wrapper.host!.injectables)),
  ];
}
