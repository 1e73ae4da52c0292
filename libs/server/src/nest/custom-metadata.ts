import type { Type } from '@nestjs/common';
import * as nest from '@nestjs/common/constants.js';
import { CLASS_SERIALIZER_OPTIONS } from '@nestjs/common/serializer/class-serializer.constants.js';

const COMPILED = ['design:type', nest.PARAMTYPES_METADATA, 'design:returntype'];
const ENHANCERS = [...Object.keys(nest.ENHANCER_KEY_TO_SUBTYPE_MAP), CLASS_SERIALIZER_OPTIONS];

/** The keys that the compiler and Nest write on any provider, by where they write them. */
const OF_PROVIDER = {
  type: [
    ...COMPILED,
    ...ENHANCERS,
    nest.INJECTABLE_WATERMARK,
    nest.SCOPE_OPTIONS_METADATA,
    nest.SELF_DECLARED_DEPS_METADATA,
    nest.OPTIONAL_DEPS_METADATA,
    nest.PROPERTY_DEPS_METADATA,
    nest.OPTIONAL_PROPERTY_DEPS_METADATA,
  ],
  method: ENHANCERS,
};

const OF_CONTROLLER = [nest.CONTROLLER_WATERMARK, nest.PATH_METADATA, nest.HOST_METADATA, nest.VERSION_METADATA];

const OF_ROUTE = [
  nest.PATH_METADATA,
  nest.METHOD_METADATA,
  nest.VERSION_METADATA,
  nest.HTTP_CODE_METADATA,
  nest.HEADERS_METADATA,
  nest.REDIRECT_METADATA,
  nest.RENDER_METADATA,
];

const OF_ROUTE_PARAMETERS = [nest.ROUTE_ARGS_METADATA, nest.RESPONSE_PASSTHROUGH_METADATA];

/**
 * Whether a method or its class has anything that a guard of the app's might read, such as `@Roles()`. Only keys
 * that are known to be the framework's are ruled out, and only in the places where the framework puts them.
 */
export function hasCustomMetadata(type: Type, name: string, ownKeys: unknown[]): boolean {
  const prototype = type.prototype as Record<string, object>;
  const method = prototype[name];
  const isController = Reflect.hasMetadata(nest.CONTROLLER_WATERMARK, type);
  const isRoute =
    isController && [nest.PATH_METADATA, nest.METHOD_METADATA].every((key) => Reflect.hasMetadata(key, method));
  const places: [found: unknown[], known: unknown[]][] = [
    [Reflect.getMetadataKeys(type), [...OF_PROVIDER.type, ...(isController ? OF_CONTROLLER : [])]],
    [Reflect.getMetadataKeys(method), [...OF_PROVIDER.method, ...ownKeys, ...(isRoute ? OF_ROUTE : [])]],
    [Reflect.getMetadataKeys(prototype, name), COMPILED],
    [Reflect.getMetadataKeys(type, name), isRoute ? OF_ROUTE_PARAMETERS : []],
    [Reflect.getMetadataKeys(prototype), []],
    [Reflect.ownKeys(method), ['length', 'name', 'prototype', 'arguments', 'caller']],
  ];
  return places.some(([found, known]) => found.some((key) => !known.includes(key)));
}
