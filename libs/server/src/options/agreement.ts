import type { z } from 'zod';

/**
 * Holds a schema to its published interface: `Agree<Published<Options>, Accepted<typeof schema>>` compiles only while
 * both have the same keys and types, at every depth.
 */
export type Agree<A extends B, B extends AlsoA, AlsoA = A> = true;

/** Assignability alone overlooks an optional key that one side lacks, so the keys are compared as required too. */
export type Published<Options> = { asGiven: Options; withEveryKey: DeepRequired<Options> };

export type Accepted<Schema extends z.ZodType> = Published<z.input<Schema>>;

type DeepRequired<T> = T extends Function
  ? T
  : T extends (infer Item)[]
    ? DeepRequired<Item>[]
    : T extends object
      ? { [Key in keyof T]-?: DeepRequired<T[Key]> }
      : T;
