import type { Type } from '@nestjs/common';
import { getMetadataStorage, type MetadataStorage } from 'class-validator';
import { declaredClassesOf, typedFieldsOf } from '../values/class-transformer/decorators.js';
import type { Classes } from '../values/stored-value.js';

export type Validator = ReturnType<MetadataStorage['getTargetValidationMetadatas']>[number];

export function validatorsOf(dto: Type): Validator[] {
  return getMetadataStorage().getTargetValidationMetadatas(dto, '', true, false);
}

/** A class is named by the first path to it, such as `input.items`, so that renaming it changes nothing that is stored. */
export function dtoClassesUnder(roots: [path: string, type: Type<object>][]): Classes {
  const paths = new Map<Type<object>, string>();
  const found = roots.filter(([, type]) => validatorsOf(type).length > 0);
  for (const [path, type] of found) {
    if (paths.has(type)) continue;
    paths.set(type, path);
    for (const field of typedFieldsOf(type)) {
      for (const [kind, nested] of declaredClassesOf(type, field))
        found.push([`${path}.${field}${kind && `:${kind}`}`, nested]);
    }
  }
  return new Map([...paths].filter(([type]) => isAllInFields(type)).map(([type, path]) => [path, type]));
}

/** A setter may keep its value in a private field. So may any class that is not evidently a DTO, such as a decimal. */
function isAllInFields(type: Type<object>): boolean {
  const members = membersOf(type.prototype as object);
  return validatorsOf(type).length > 0 ? members.every((member) => !member.set) : members.length === 0;
}

function membersOf(prototype: object): PropertyDescriptor[] {
  const parent = Object.getPrototypeOf(prototype) as object | null;
  if (!parent) return [];
  const own = Object.entries(Object.getOwnPropertyDescriptors(prototype)).filter(([name]) => name !== 'constructor');
  return [...own.map(([, member]) => member), ...membersOf(parent)];
}
