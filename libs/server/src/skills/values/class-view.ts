import type { ClassTransformOptions } from 'class-transformer';
import { isDeepStrictEqual } from 'node:util';
import { shownFieldsOf, type Fields } from './class-transformer/decorators.js';

/** An object as a skill sees it, and as a caller does. */
export interface ClassView {
  fields: Fields;
  shown: Fields;
}

/** What a class did to its instance on the way out, kept for the plain object that a stored instance comes back as. */
export interface Masking {
  hidden: string[];
  /** The fields that were transformed, renamed or computed. */
  replaced: Fields;
}

const MASKING = Symbol('A2A masking');

export function viewOfInstance(instance: object, options: ClassTransformOptions): ClassView {
  return { fields: instance as Fields, shown: shownFieldsOf(instance, options) };
}

/** Undefined for a plain object that never was an instance. */
export function viewOfRestored(object: Fields & { [MASKING]?: Masking }): ClassView | undefined {
  const masking = object[MASKING];
  if (!masking) return undefined;
  const hidden = masking.hidden.filter((field) => field in object).map((field) => [field, object[field]]);
  return {
    fields: { ...object, ...(Object.fromEntries(hidden) as Fields) },
    shown: { ...object, ...masking.replaced },
  };
}

/** Undefined if a caller sees just what the skill does. */
export function maskingOf({ fields, shown }: ClassView): Masking | undefined {
  const hidden = Object.keys(fields).filter((field) => !Object.hasOwn(shown, field));
  const replaced = Object.entries(shown).filter(
    ([field, value]) => !Object.hasOwn(fields, field) || !isDeepStrictEqual(value, fields[field]),
  );
  return hidden.length + replaced.length > 0 ? { hidden, replaced: Object.fromEntries(replaced) } : undefined;
}

/** Hidden fields can still be read by name, but a spread and `JSON.stringify` pass over them. */
export function masked(fields: Fields, masking: Masking): Fields {
  for (const field of masking.hidden) Object.defineProperty(fields, field, { enumerable: false });
  return Object.defineProperty(fields, MASKING, { value: masking });
}
