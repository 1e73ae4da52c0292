import type { CanActivate } from '@nestjs/common';
import { GUARDS_METADATA } from '@nestjs/common/constants.js';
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
  // One that the skill names itself would run twice, and a throttler would count twice.
  const own = new Set(targets.flatMap((target) => (Reflect.getMetadata(GUARDS_METADATA, target) ?? []) as unknown[]));
  return [
    ...config
      .getGlobalGuards()
      .filter((guard) => !own.has(guard.constructor))
      .map((guard) => () => guard),
    ...config
      .getGlobalRequestGuards()
      .filter(({ metatype }) => !own.has(metatype))
      .map((wrapper) => instanceFor<CanActivate>(wrapper, wrapper.host!.injectables)),
  ];
}
