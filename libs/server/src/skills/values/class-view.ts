import { isJsonObject } from '@a2a/protocol';
import type { Type } from '@nestjs/common';
import type { ClassTransformOptions } from 'class-transformer';
import { isDeepStrictEqual } from 'node:util';
import {
  decoratedClassNamed,
  decoratedClassOf,
  hiddenFieldsOf,
  shownFieldsOf,
  type Fields,
} from './class-transformer/decorators.js';

/** An object as a skill sees it, and as a caller does. */
export interface ClassView {
  fields: Fields;
  /** That of the class whose decorators apply. */
  className?: string;
  /** The fields that are left out, found without running any of the class's code. */
  hidden(): string[];
  /** Runs the class's getters and transforms. Undefined if the class is needed and cannot be found. */
  shown(): Fields | undefined;
}

/** What a class did to its instance on the way out, kept for the plain object that a stored instance comes back as. */
export interface Masking {
  className?: string;
  hidden: string[];
  /** The fields that were transformed, renamed or computed. Absent if that failed. */
  replaced?: Fields;
  /** Whether the skill has changed the object in a way that could change what is shown. */
  isOutdated(fields: Fields): boolean;
}

const MASKING = Symbol('A2A masking');

export function viewOfInstance(instance: Fields, options: ClassTransformOptions): ClassView {
  const className = decoratedClassOf(instance.constructor as Type)?.name;
  const hasRules = className !== undefined || Object.keys(options).length > 0;
  return {
    fields: instance,
    className,
    hidden: () => hiddenFieldsOf(instance, options),
    shown: () => (hasRules ? withOwnJson(instance, shownFieldsOf(instance, options)) : instance),
  };
}

/** Undefined for a plain object that never was an instance. */
export function viewOfRestored(object: Fields, options: ClassTransformOptions): ClassView | undefined {
  const masking = (object as { [MASKING]?: Masking })[MASKING];
  if (!masking) return undefined;
  const { className, hidden, replaced } = masking;
  const fields = { ...object };
  for (const field of hidden) if (field in object) fields[field] = object[field];
  const shown = (): Fields | undefined => {
    if (replaced && !masking.isOutdated(fields)) return { ...object, ...replaced };
    const type = className && decoratedClassNamed(className);
    if (type)
      return viewOfInstance(Object.setPrototypeOf({ ...fields }, type.prototype as object) as Fields, options).shown();
    return replaced && Object.keys(replaced).length === 0 ? object : undefined;
  };
  return { fields, className, hidden: () => hidden, shown };
}

/** How what a caller is shown differs from an object's fields. */
export function differenceOf(fields: Fields, shown: Fields): { hidden: string[]; replaced: Fields } {
  const replaced = Object.entries(shown).filter(
    ([field, value]) => !Object.hasOwn(fields, field) || !isDeepStrictEqual(value, fields[field]),
  );
  return {
    hidden: Object.keys(fields).filter((field) => !Object.hasOwn(shown, field)),
    replaced: Object.fromEntries(replaced),
  };
}

/** Hidden fields can still be read by name, but a spread and `JSON.stringify` pass over them. */
export function masked(fields: Fields, masking: Masking): Fields {
  for (const field of masking.hidden) Object.defineProperty(fields, field, { enumerable: false });
  return Object.defineProperty(fields, MASKING, { value: masking });
}

/** A service may rely on the decorators or on `toJSON()`, so a field that either leaves out stays out. */
function withOwnJson(instance: Fields, shown: Fields): Fields {
  const json: unknown = typeof instance.toJSON === 'function' && instance.toJSON();
  if (!isJsonObject(json)) return shown;
  const { hidden, replaced } = differenceOf(instance, shown);
  const kept = Object.entries({ ...json, ...replaced }).filter(
    ([field]) => !hidden.includes(field) && (field in json || !Object.hasOwn(instance, field)),
  );
  return Object.fromEntries(kept);
}
