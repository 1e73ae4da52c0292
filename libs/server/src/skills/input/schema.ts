import {
  A2aError,
  countJsonValues,
  dataOf,
  inexactNumberIn,
  isDeeperThan,
  isJsonObject,
  mediaTypeOf,
  parseJsonText,
  textOf,
  type FieldViolation,
  type Message,
} from '@a2a/protocol';
import type { Type } from '@nestjs/common';
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import type { z } from 'zod';
import type { Classes } from '../values/stored-value.js';
import type { Check, CompiledSchema } from './compiled-schema.js';

/** A class with class-validator decorators, or any Standard Schema, such as Zod's or ArkType's. */
export type Schema = Type<object> | StandardSchemaV1;

const MAX_VIOLATIONS = 20;

/** For JSON inside a string, which the limits on the request's own JSON have not seen. */
const MAX_TEXT_DEPTH = 100;
const MAX_TEXT_VALUES = 1_000_000;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function isSchema(value: unknown): value is Schema {
  return typeof value === 'function' || (isJsonObject(value) && '~standard' in value);
}

export async function compileSchema(schema: Schema): Promise<CompiledSchema> {
  if ('~standard' in schema) return compileStandardSchema(schema);
  const { compileDto } = await import('./dto-schema.js');
  return compileDto(schema);
}

/** The DTOs among some schemas and types, and the DTOs inside those, each named by the way that leads to it. */
export async function dtoClassesIn(roots: Record<string, Schema | undefined>): Promise<Classes> {
  const types = Object.entries(roots).filter(
    (root): root is [string, Type<object>] => !!root[1] && !('~standard' in root[1]),
  );
  return types.length > 0 ? (await import('./dto-classes.js')).dtoClassesUnder(types) : new Map();
}

function compileStandardSchema({ '~standard': standard }: StandardSchemaV1): CompiledSchema {
  const converter = (standard as Partial<StandardJSONSchemaV1.Props>).jsonSchema;
  let hasCustomChecks = false;
  // Zod leaves them out without a word, but shows each part of a schema to this hook.
  const override = ({ zodSchema }: { zodSchema: z.core.$ZodTypes }): void => {
    hasCustomChecks ||= isCustom(zodSchema._zod.def);
  };
  let jsonSchema: object | undefined;
  try {
    jsonSchema = converter?.input({ target: 'draft-2020-12', libraryOptions: { unrepresentable: 'any', override } });
  } catch {
    // A schema that its library cannot describe still checks.
  }
  return {
    jsonSchema,
    hasCustomChecks,
    async check(value, root) {
      const result = await standard.validate(value);
      if (!result.issues) return result;
      const violations = result.issues.map(({ path = [], message }) => ({
        field: [root, ...path.map((step) => String(typeof step === 'object' ? step.key : step))].join('.'),
        description: message,
      }));
      return { violations };
    },
  };
}

function isCustom({ type, checks = [] }: z.core.$ZodTypeDef): boolean {
  return type === 'custom' || checks.some((check) => check._zod.def.check === 'custom');
}

/** For a schema that comes from the store, where only its JSON form can be kept. */
export async function jsonSchemaCheck(jsonSchema: object): Promise<Check> {
  const { Validator } = await import('@cfworker/json-schema');
  const validator = new Validator(jsonSchema, '2020-12');
  return (value, root) => {
    const { valid, errors } = validator.validate(value);
    if (valid) return { value };
    const causes = errors.filter(({ keyword }) => !['properties', 'items', '$ref'].includes(keyword));
    const violations = causes.map(({ instanceLocation, error }) => ({
      field: root + instanceLocation.slice(1).replaceAll('/', '.'),
      description: error,
    }));
    return { violations };
  };
}

/** The value that a message gives for a schema: its data part, its JSON file, its text as JSON, or its text as it is. */
export async function valueOf(message: Pick<Message, 'parts'>, check: Check, root: string): Promise<unknown> {
  const { candidates, syntaxError } = readingOf(message);
  let violations: FieldViolation[] | undefined;
  if (syntaxError) violations = [{ field: root, description: `cannot be read as JSON: ${syntaxError}` }];
  for (const candidate of candidates) {
    const inexact = inexactNumberIn(candidate, root);
    const verdict = inexact ? { violations: [inexact] } : await check(candidate, root);
    if ('value' in verdict) return verdict.value;
    violations ??= verdict.violations;
  }
  throw A2aError.invalidParams(...violations!.slice(0, MAX_VIOLATIONS));
}

interface Reading {
  /** What the message may mean, the likeliest first. */
  candidates: unknown[];
  /** Set where it was evidently meant as JSON. */
  syntaxError?: string;
}

function readingOf(message: Pick<Message, 'parts'>): Reading {
  const data = dataOf(message);
  if (data !== undefined) return { candidates: [data] };
  const file = message.parts.find((part) => part.raw && mediaTypeOf(part) === 'application/json')?.raw;
  const text = textOf(message).trim();
  // Models like to put JSON in a code fence.
  const unfenced = /^```(?:json)?([^]*)```$/.exec(text)?.[1] ?? text;
  const plain = file ? [] : [text];
  try {
    const written = file ? utf8.decode(Buffer.from(file, 'base64')) : unfenced;
    if (countJsonValues(written) > MAX_TEXT_VALUES)
      throw new Error(`It has more than the limit of ${MAX_TEXT_VALUES} values`);
    const json = parseJsonText(written);
    if (!isDeeperThan(MAX_TEXT_DEPTH, json)) return { candidates: [json, ...plain] };
    return { candidates: plain, syntaxError: `It is nested deeper than the limit of ${MAX_TEXT_DEPTH} levels` };
  } catch (error) {
    return { candidates: plain, syntaxError: file || /^\s*[[{]/.test(unfenced) ? (error as Error).message : undefined };
  }
}
