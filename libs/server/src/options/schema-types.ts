import { z } from 'zod';

export const text = z.string().min(1, 'must not be empty');
export const count = z.int().positive();
export const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' });

/** A duration that a timer can hold: about 24 days at most. */
export const timerMs = count.max(2 ** 31 - 1);

export function callable<T>(): z.ZodCustom<T, T> {
  return z.custom<T>((value) => typeof value === 'function', 'must be a function');
}

/** Checks a value, and throws one error that gives the path of every mistake. */
export function checked<T>(schema: z.ZodType<T>, value: unknown, subject: string): T {
  const result = schema.safeParse(value, { error: ({ input }) => (input === undefined ? 'is required' : undefined) });
  if (result.success) return result.data;
  const lines = mistakesOf(result.error.issues).map(({ path, message }) => `\n  ${path.join('.')}: ${message}`);
  throw new Error(`Invalid ${subject}:${lines.join('')}`);
}

export interface Mistake {
  path: PropertyKey[];
  message: string;
}

/** Flattens issues. Where a value may take several forms, reports those of the form that was evidently meant. */
export function mistakesOf(issues: readonly z.core.$ZodIssue[], base: PropertyKey[] = []): Mistake[] {
  return issues.flatMap((issue): Mistake[] => {
    const path = [...base, ...issue.path];
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => ({ path: [...path, key], message: 'is not a known option' }));
    }
    const meant = issue.code === 'invalid_union' && issue.errors.find((form) => !form.some(rulesOutForm));
    return meant ? mistakesOf(meant, path) : [{ path: path.length > 0 ? path : ['options'], message: issue.message }];
  });
}

function rulesOutForm(issue: z.core.$ZodIssue): boolean {
  return issue.path.length === 0;
}
