// The only file that uses more of class-transformer than its public functions. Those always go all the way down, where
// they would take a Decimal apart and call whatever functions they meet, and they do not tell what a class declares.
import type { Type } from '@nestjs/common';
import { Exclude, TransformationType, Type as Typed, type ClassTransformOptions } from 'class-transformer';
import { defaultMetadataStorage as storage } from 'class-transformer/cjs/storage.js';
import { TransformOperationExecutor } from 'class-transformer/cjs/TransformOperationExecutor.js';

export type Fields = Record<string, unknown>;

const { CLASS_TO_PLAIN, PLAIN_TO_CLASS } = TransformationType;

const TABLES = ['_excludeMetadatas', '_exposeMetadatas', '_transformMetadatas', '_typeMetadatas'] as const;
const declarations = storage as unknown as Record<(typeof TABLES)[number], Map<Type, Map<string, unknown>>>;

/** `instanceToPlain` for one instance. What it holds is left as it is, unless a `@Type` would make it something else. */
class Serializer extends TransformOperationExecutor {
  constructor(options: ClassTransformOptions) {
    super(CLASS_TO_PLAIN, { exposeUnsetFields: true, ...options });
  }

  override transform(...args: Parameters<TransformOperationExecutor['transform']>): unknown {
    const [, value, type, , , level] = args;
    const isLeft = level && (!type || (typeof type === 'function' && value instanceof type));
    return isLeft ? value : super.transform(...args);
  }
}

/** `plainToInstance`, for which `@Exclude()` is about output alone. */
class InputReader extends TransformOperationExecutor {
  constructor() {
    super(PLAIN_TO_CLASS, { exposeUnsetFields: true });
  }

  override getKeys(type: Type | undefined, value: object, isMap: boolean): string[] {
    const keys = super.getKeys(type, value, isMap);
    if (typeof type !== 'function' || isMap) return keys;
    return [...new Set([...keys, ...Object.keys(value).filter((field) => isExcludedFromOutput(type, field))])];
  }
}

/** A field that `toClassOnly` or the groups of an `@Expose` keep out of input is kept out on purpose. */
function isExcludedFromOutput(type: Type, field: string): boolean {
  if (storage.findExposeMetadata(type, field)?.options.groups) return false;
  const exclusion = storage.findExcludeMetadata(type, field);
  if (exclusion) return !exclusion.options.toClassOnly;
  return storage.getStrategy(type) === 'excludeAll' && !storage.findExposeMetadata(type, field);
}

/** Like `plainToInstance`, but `@Exclude()` keeps no field out. */
export function inputInstanceOf(type: Type<object>, plain: object): object {
  return new InputReader().transform(undefined, plain, type) as object;
}

/** An instance's fields after its `@Exclude`, `@Expose` and `@Transform`. */
export function shownFieldsOf(instance: object, options: ClassTransformOptions): Fields {
  return new Serializer(options).transform(undefined, instance) as Fields;
}

/** Those of an instance's own fields that are not shown under any name. It reads none of them. */
export function hiddenFieldsOf(instance: object, options: ClassTransformOptions): string[] {
  const shown = new Serializer(options).getKeys(instance.constructor, instance, false);
  return Object.keys(instance).filter((field) => !shown.includes(field));
}

/** The classes that a field's `@Type` names, by the value of its discriminator. The usual one is under `''`. */
export function declaredClassesOf(owner: Type, field: string): Map<string, Type> {
  const { typeFunction, reflectedType, options } = storage.findTypeMetadata(owner, field) ?? {};
  const subTypes = options?.discriminator?.subTypes ?? [];
  const classes = new Map<string, Type>(subTypes.map(({ name, value }) => [name, value]));
  try {
    const usual = (typeFunction ? typeFunction() : reflectedType) as Type | undefined;
    return usual ? classes.set('', usual) : classes;
  } catch {
    // It chooses a class by the data.
    return classes;
  }
}

/** The fields that have a `@Type`. */
export function typedFieldsOf(owner: Type): string[] {
  return lineageOf(owner).flatMap((type) => [...(declarations._typeMetadatas.get(type)?.keys() ?? [])]);
}

/** The class itself or its nearest ancestor, if any, that has a decorator. */
export function decoratedClassOf(type: Type | undefined): Type | undefined {
  return lineageOf(type).find((each) => TABLES.some((table) => declarations[table].has(each)));
}

/** Decorators run when a class is loaded, so every process of a service knows the same ones. Undefined unless just one has the name. */
export function decoratedClassNamed(name: string): Type | undefined {
  const named = TABLES.flatMap((table) => [...declarations[table].keys()].filter((type) => type.name === name));
  return new Set(named).size === 1 ? named[0] : undefined;
}

function lineageOf(type: unknown): Type[] {
  return typeof type === 'function' && type.prototype ? [type as Type, ...lineageOf(Object.getPrototypeOf(type))] : [];
}

/** A bundler, or another release, could keep these modules from seeing what the decorators record. */
export function assertDecoratorsAreSeen(): void {
  class Probe {
    secret = true;
    inner?: object;
  }
  Exclude()(Probe.prototype, 'secret');
  Typed(() => Probe)(Probe.prototype, 'inner');
  const isSeen = TABLES.every((table) => table in declarations) && typedFieldsOf(Probe).includes('inner');
  const read = inputInstanceOf(Probe, { secret: false, inner: {} }) as Probe;
  if (isSeen && !read.secret && read.inner instanceof Probe && !('secret' in shownFieldsOf(read, {}))) return;
  throw new Error(
    '@Exclude() would have no effect on skills. Use class-transformer 0.5, and leave it out of any bundle',
  );
}
