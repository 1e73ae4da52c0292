import { z } from 'zod';
import { configSchema } from './config.schema.js';

const VARIABLE = { type: 'string', pattern: '\\$\\{' } as const;

/** The config's schema as editors take it: without what only code can give, and with `${NAME}` allowed for any scalar. */
export function configJsonSchema(): object {
  const schema = z.toJSONSchema(configSchema, {
    io: 'input',
    target: 'draft-7',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodCustom) {
        Object.assign(jsonSchema, zodSchema.safeParse({}).success ? { type: 'object' } : { not: {} });
      }
      const { type, pattern, format, enum: choices } = jsonSchema;
      if (!(pattern ?? format ?? choices) && type !== 'integer' && type !== 'number' && type !== 'boolean') return;
      const exact = { ...jsonSchema };
      for (const key of Object.keys(exact)) if (key !== 'description' && key !== 'default') delete jsonSchema[key];
      jsonSchema.anyOf = [exact, VARIABLE];
    },
  });
  return { title: 'nest-a2a serve', ...schema };
}
