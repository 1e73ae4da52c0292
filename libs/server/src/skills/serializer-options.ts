import * as nest from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { CLASS_SERIALIZER_OPTIONS, INTERCEPTORS_METADATA } from '../nest/internals.js';
import type { SerializerOptions } from './values/sent-value.js';

/** A method and its class, where a skill has them. */
type Targets = Function[];

/** What `ClassSerializerInterceptor` would go by on a route. */
export function serializerOptionsOf(targets: Targets, globals: nest.NestInterceptor[]): SerializerOptions {
  const interceptor = globals.find((each) => each instanceof nest.ClassSerializerInterceptor);
  const { type, ...options }: SerializerOptions = {
    ...interceptor?.['defaultOptions'],
    ...serializerOptionsOn(targets),
  };
  // One on the skill itself has applied the type already, and its transforms must not run twice.
  return type && !hasOwnSerializer(targets) ? { ...options, type } : options;
}

/** The global interceptors that apply the schema in a `@SerializeOptions({ schema })`. Nest 11 has none. */
export function schemaSerializersFor(targets: Targets, globals: nest.NestInterceptor[]): nest.NestInterceptor[] {
  const { StandardSchemaSerializerInterceptor: type } = nest as Partial<typeof nest>;
  return type && 'schema' in serializerOptionsOn(targets) ? globals.filter((each) => each instanceof type) : [];
}

function hasOwnSerializer(targets: Targets): boolean {
  const { ClassSerializerInterceptor: type } = nest;
  const own = targets.flatMap((target) => (Reflect.getMetadata(INTERCEPTORS_METADATA, target) ?? []) as object[]);
  return own.some((each) => each === type || (typeof each === 'function' ? each.prototype : each) instanceof type);
}

export function serializerOptionsOn(targets: Targets): SerializerOptions {
  return new Reflector().getAllAndOverride<SerializerOptions | undefined>(CLASS_SERIALIZER_OPTIONS, targets) ?? {};
}
