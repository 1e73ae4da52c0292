import { isJsonObject } from '../protocol.js';

/** The keywords that a form can show. The agent checks the rest. */
export interface JsonSchema {
  $ref?: string;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  format?: string;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  items?: JsonSchema;
  prefixItems?: JsonSchema[];
  minItems?: number;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
}

export type FieldKind = 'choice' | 'string' | 'number' | 'object' | 'list' | 'json';

/** A schema may refer to itself, so a form stops at this depth and takes the rest as JSON. */
const MAX_DEPTH = 5;

/** Follows references, and sees through "this or null". */
export function resolved(schema: JsonSchema, root: JsonSchema, hops = 0): JsonSchema {
  if (!isJsonObject(schema as unknown) || hops > MAX_DEPTH) return {};
  const { $ref, anyOf, oneOf, ...rest } = schema;
  const forms = (anyOf ?? oneOf)?.filter(({ type }) => type !== 'null');
  const target = $ref ? pointedAt($ref, root) : forms?.length === 1 ? forms[0] : undefined;
  if (target) return { ...resolved(target, root, hops + 1), ...rest };
  if (forms?.every((form) => form.const !== undefined)) return { ...rest, enum: forms.map((form) => form.const) };
  const types = [rest.type ?? []].flat().filter((type) => type !== 'null');
  return { ...rest, type: types.length === 1 ? types[0] : undefined };
}

export function kindOf(schema: JsonSchema, depth: number): FieldKind {
  const { type, properties = {}, items, prefixItems } = schema;
  if (choicesOf(schema)) return 'choice';
  if (type === 'string') return 'string';
  if (type === 'number' || type === 'integer') return 'number';
  if (depth >= MAX_DEPTH) return 'json';
  if (Object.keys(properties).length > 0) return 'object';
  return type === 'array' && items && !prefixItems ? 'list' : 'json';
}

export function choicesOf(schema: JsonSchema): unknown[] | undefined {
  if (schema.const !== undefined) return [schema.const];
  return schema.enum ?? (schema.type === 'boolean' ? [true, false] : undefined);
}

function pointedAt(reference: string, root: JsonSchema): JsonSchema | undefined {
  const [base, ...names] = reference.split('/');
  if (base !== '#') return undefined;
  let target: unknown = root;
  for (const name of names) target = memberOf(target, name.replaceAll('~1', '/').replaceAll('~0', '~'));
  return target as JsonSchema | undefined;
}

export function memberOf(value: unknown, name: string): unknown {
  return isJsonObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}
