import type { Type } from '@nestjs/common';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Schema } from './schema.js';

/** What a skill with this `input` is given: a DTO's instance, a Standard Schema's output, or else the message's text. */
export type InputOf<Input extends Schema | undefined> = Input extends undefined
  ? string
  : Input extends StandardSchemaV1
    ? StandardSchemaV1.InferOutput<Input>
    : Input extends Type<infer Dto>
      ? Dto
      : never;

/**
 * What a skill's first parameter has to take: the type that was stated for it, or else what `input` gives. Where the
 * options do not say which schema they hold, every parameter takes it.
 */
export type FirstArgument<Stated, Input extends Schema | undefined> = [Stated] extends [never]
  ? Schema extends Input
    ? never
    : InputOf<Input>
  : Stated;

/** A type argument that is stated turns off the inference of the others, so `input` may then be anything. */
export type DefaultInput<Stated> = [Stated] extends [never] ? undefined : Schema | undefined;

/** The data of an answer that met this schema. It is as the caller sent it, with no defaults or transforms applied. */
export type AnswerData<Asked extends Schema> = Schema extends Asked
  ? unknown
  : Asked extends StandardSchemaV1
    ? StandardSchemaV1.InferInput<Asked>
    : Asked extends Type<infer Dto>
      ? Sent<Dto>
      : never;

/** A DTO as JSON has it. */
type Sent<T> = T extends Date
  ? string
  : T extends readonly (infer Item)[]
    ? Sent<Item>[]
    : T extends object
      ? { [Key in keyof T as T[Key] extends Function ? never : Key]: Sent<T[Key]> }
      : T;
