import { z } from 'zod';
import { secretsByCaller } from './auth.options.js';
import { callable, text } from './schema-types.js';

/** Says whether a request is an operator's. Anything but `true` refuses it. */
// oxlint-disable-next-line typescript/no-explicit-any -- the request's type is the app's to declare
export type OperatorCheck = (request: any) => boolean | Promise<boolean>;

const operator = z.union(
  [
    /** Static tokens by operator name, apart from those of callers. */
    z.strictObject({ tokens: secretsByCaller }),
    /** Callers to whom `auth` gives this scope. */
    z.strictObject({ scope: text }),
    callable<OperatorCheck>(),
  ],
  'must be { tokens }, { scope } or a function',
);

/** `true` serves the part that tries skills. The part that sees across callers needs an `operator` check. */
export const consoleOptions = z
  .union([z.boolean(), z.strictObject({ operator: operator.optional() })], 'must be true, false or { operator }')
  .default(false)
  .transform((given) => (given === true ? {} : given || undefined));

export type ConsoleOptions = z.input<typeof consoleOptions>;
export type OperatorSettings = z.output<typeof operator>;
