import { z } from 'zod';
import { secretsByCaller } from './auth.options.js';
import type { OperatorCheck } from './interfaces/console-options.interface.js';
import { callable, text } from './schema-types.js';

const operator = z.union(
  [z.strictObject({ tokens: secretsByCaller }), z.strictObject({ scope: text }), callable<OperatorCheck>()],
  'must be { tokens }, { scope } or a function',
);

export const consoleOptions = z
  .union([z.boolean(), z.strictObject({ operator: operator.optional() })], 'must be true, false or { operator }')
  .default(false)
  .transform((given) => (given === true ? {} : given || undefined));

export type OperatorSettings = z.output<typeof operator>;
