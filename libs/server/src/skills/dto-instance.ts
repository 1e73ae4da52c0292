import { isJsonObject } from '@a2a/protocol';
import type { Type } from '@nestjs/common';
import { Expose, instanceToPlain, plainToInstance } from 'class-transformer';
import { getMetadataStorage, ValidationTypes, type MetadataStorage } from 'class-validator';
import { isDeepStrictEqual } from 'node:util';

export type Validator = ReturnType<MetadataStorage['getTargetValidationMetadatas']>[number];

type Fields = Record<string, unknown>;

interface Layout {
  nested: string[];
  excluded: [field: string, reader: Type<Fields>][];
}

const ALIAS = 'excluded field';

const layouts = new WeakMap<Type, Layout>();

export function validatorsOf(dto: Type): Validator[] {
  return getMetadataStorage().getTargetValidationMetadatas(dto, '', true, false);
}

/** Like `plainToInstance`, but `@Exclude()` is about output, so a field that has a validator is kept in spite of it. */
export function dtoOf(dto: Type<object>, plain: object): object {
  const instance = plainToInstance(dto, plain);
  addExcluded(instance, plain);
  return instance;
}

function addExcluded(made: unknown, plain: unknown): void {
  if (Array.isArray(made) || made instanceof Set) return addToItems([...made], [plain].flat());
  if (!isJsonObject(made) || !isJsonObject(plain)) return;
  if (made instanceof Map) return made.forEach((item, key) => addExcluded(item, plain[key as string]));
  const { nested, excluded } = layoutOf(made);
  for (const [field, reader] of excluded) {
    if (!Object.hasOwn(plain, field)) continue;
    // The other fields are inherited, so that a `@Transform` can see them.
    const aliased = Object.assign(Object.create(plain) as Fields, { [ALIAS]: plain[field] });
    made[field] = plainToInstance(reader, aliased)[field];
  }
  for (const field of nested) addExcluded(made[field], plain[field]);
}

/** A `@Transform` may have sorted or filtered the list, and no item may get the fields of another. */
function addToItems(items: unknown[], plains: unknown[]): void {
  if (items.length !== plains.length) return;
  items.forEach((item, index) => {
    const plain = plains[index];
    if (!isJsonObject(item) || !isJsonObject(plain)) return addExcluded(item, plain);
    const { nested, excluded } = layoutOf(item);
    if (nested.length + excluded.length === 0) return;
    const again = plainToInstance(item.constructor as Type<Fields>, plain);
    if (Object.keys(plain).every((field) => isDeepStrictEqual(item[field], again[field]))) addExcluded(item, plain);
  });
}

function layoutOf(instance: object): Layout {
  const dto = (instance.constructor ?? Object) as Type<Fields>;
  let layout = layouts.get(dto);
  if (layout) return layout;
  const all = validatorsOf(dto);
  const fieldsOf = (some: Validator[]): string[] => [...new Set(some.map(({ propertyName }) => propertyName))];
  layout = {
    nested: fieldsOf(all.filter(({ type }) => type === ValidationTypes.NESTED_VALIDATION)),
    excluded: fieldsOf(all)
      .filter((field) => isExcluded(dto, field))
      .map((field) => [field, readerOf(dto, field)]),
  };
  layouts.set(dto, layout);
  return layout;
}

/** A subclass that takes a field under another name, and so past its `@Exclude`, but with its `@Type` and `@Transform`. */
function readerOf(dto: Type<Fields>, field: string): Type<Fields> {
  class Reader extends dto {}
  Expose({ name: ALIAS })(Reader.prototype, field);
  return Reader;
}

/**
 * class-transformer does not show its metadata, so it is asked by trial. A field that is kept from input on purpose, by
 * `toClassOnly` or by the groups of an `@Expose`, does not count.
 */
function isExcluded(dto: Type<Fields>, field: string): boolean {
  if (reads(field, Object, (sample) => plainToInstance(dto, sample))) return false;
  // A subclass inherits the `@Exclude` of a field, but not that of the class.
  class Subclass extends dto {}
  if (reads(field, Object, (sample) => plainToInstance(Subclass, sample))) return true;
  return !reads(field, readerOf(dto, field), instanceToPlain);
}

function reads(field: string, type: Type, transform: (sample: object) => unknown): boolean {
  const read = new Error(`${field} was read`);
  const get = (): never => {
    throw read;
  };
  try {
    transform(Object.create(type.prototype as object, { [field]: { enumerable: true, get } }) as object);
    return false;
  } catch (error) {
    return error === read;
  }
}
