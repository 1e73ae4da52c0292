import type { Type } from '@nestjs/common';
import { getMetadataStorage, type MetadataStorage } from 'class-validator';
import { declaredClassesOf } from '../values/class-transformer/decorators.js';
import type { Classes } from '../values/stored-value.js';

export type Validator = ReturnType<MetadataStorage['getTargetValidationMetadatas']>[number];

export function validatorsOf(dto: Type): Validator[] {
  return getMetadataStorage().getTargetValidationMetadatas(dto, '', true, false);
}

/** A class is named by the first path to it, such as `input.items`, so that renaming it changes nothing that is stored. */
export function dtoClassesUnder(roots: [path: string, type: Type<object>][]): Classes {
  const paths = new Map<Type<object>, string>();
  const found = [...roots];
  for (const [path, type] of found) {
    const fields = new Set(validatorsOf(type).map(({ propertyName }) => propertyName));
    if (paths.has(type) || fields.size === 0) continue;
    paths.set(type, path);
    for (const field of fields) {
      for (const [kind, nested] of declaredClassesOf(type, field))
        found.push([`${path}.${field}${kind && `:${kind}`}`, nested]);
    }
  }
  return new Map(
    [...paths].filter(([type]) => !hasSetter(type.prototype as object)).map(([type, path]) => [path, type]),
  );
}

/** What a setter was given may be in a private field, from which it could not be stored. */
function hasSetter(prototype: object): boolean {
  const parent = Object.getPrototypeOf(prototype) as object | null;
  if (!parent) return false;
  return (
    Object.values(Object.getOwnPropertyDescriptors(prototype)).some((member) => member.set !== undefined) ||
    hasSetter(parent)
  );
}
