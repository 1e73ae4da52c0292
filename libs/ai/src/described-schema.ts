import type { FieldViolation } from '@a2a/protocol';
import { compileSchema, isSchema, jsonSchemaCheck, type CompiledSchema } from '@a2a/server';
import type { Schema } from 'nest-a2a';

/** A schema that can be shown to a model as well as checked. */
export type DescribedSchema = Required<Omit<CompiledSchema, 'hasCustomChecks'>>;

/** Takes what a skill's input may be, or a plain JSON Schema. */
export async function describedSchema(schema: Schema | object, subject: string): Promise<DescribedSchema> {
  if (!isSchema(schema)) return { jsonSchema: schema, check: await jsonSchemaCheck(schema) };
  const { jsonSchema, check } = await compileSchema(schema);
  if (!jsonSchema)
    throw new TypeError(`${subject} is shown to the model as JSON Schema, which its library cannot give`);
  return { jsonSchema, check };
}

export function problemsOf(violations: FieldViolation[]): string {
  return violations
    .slice(0, 10)
    .map(({ field, description }) => `${field}: ${description}`)
    .join('; ');
}
