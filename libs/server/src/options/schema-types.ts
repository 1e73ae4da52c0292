import { z } from 'zod';

export const text = z.string().min(1, 'must not be empty');
export const count = z.int().positive();
export const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' });

export const mediaTypes = z
  .array(
    z.string().regex(/^(text$|[\w.+*-]+\/[\w.+*-]+ *(;|$))/, 'must be a media type, such as text/plain or image/*'),
  )
  .min(1);

/** A duration that a timer can hold: about 24 days at most. */
export const timerMs = count.max(2 ** 31 - 1);

export function callable<T>(): z.ZodCustom<T, T> {
  return z.custom<T>((value) => typeof value === 'function', 'must be a function');
}

const WORDING: z.core.ParseContext<z.core.$ZodIssue> = {
  error: ({ input }) => (input === undefined ? 'is required' : undefined),
};

/** Checks a value, and throws one error that gives the path of every mistake. */
export function checked<T>(schema: z.ZodType<T>, value: unknown, subject: string): T {
  const result = schema.safeParse(value, WORDING);
  if (result.success) return result.data;
  const lines = mistakesOf(result.error.issues).map(({ path, message }) => `\n  ${path.join('.')}: ${message}`);
  throw new Error(`Invalid ${subject}:${lines.join('')}`);
}

export interface Mistake {
  path: PropertyKey[];
  message: string;
}

/** What `checked` would report, as data. */
export function mistakesIn(schema: z.ZodType, value: unknown): Mistake[] {
  return mistakesOf(schema.safeParse(value, WORDING).error?.issues ?? []);
}

/** Flattens issues. Where a value may take several forms, reports those of the form that was evidently meant. */
export function mistakesOf(issues: readonly z.core.$ZodIssue[], base: PropertyKey[] = []): Mistake[] {
  return issues.flatMap((issue): Mistake[] => {
    const path = [...base, ...issue.path];
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => ({ path: [...path, key], message: 'is not a known option' }));
    }
    if (issue.code === 'invalid_key') return mistakesOf(issue.issues, path);
    const meant = issue.code === 'invalid_union' && formMeant(issue.errors);
    return meant ? mistakesOf(meant, path) : [{ path: path.length > 0 ? path : ['options'], message: issue.message }];
  });
}

/** The form that only has mistakes inside it, or else the single one that the value comes closest to. */
function formMeant(forms: z.core.$ZodIssue[][]): z.core.$ZodIssue[] | undefined {
  const fitting = forms.find((form) => form.every(({ path }) => path.length > 0));
  if (fitting) return fitting;
  const unknownKeysOf = (form: z.core.$ZodIssue[]): number =>
    form.reduce((sum, issue) => {
      if (issue.path.length > 0) return sum;
      return sum + (issue.code === 'unrecognized_keys' ? issue.keys.length : Infinity);
    }, 0);
  const fewest = Math.min(...forms.map(unknownKeysOf));
  const closest = forms.filter((form) => unknownKeysOf(form) === fewest);
  return closest.length === 1 && fewest < Infinity ? closest[0] : undefined;
}
