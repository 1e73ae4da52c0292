import type { Accepted, Agree, Published } from '@a2a/server';
import { z } from 'zod';

export const schema = z.strictObject({
  name: z.string(),
  limits: z.array(z.union([z.boolean(), z.strictObject({ min: z.int().optional(), max: z.int().default(1) })])),
});

type Schema = Accepted<typeof schema>;
type Options<Limit, Top = { name: string }> = Published<Top & { limits: (boolean | Limit)[] }>;

export type Same = Agree<Options<{ min?: number; max?: number }>, Schema>;
// @ts-expect-error: the interface lacks a key
export type Fewer = Agree<Options<{ min?: number }>, Schema>;
// @ts-expect-error: the schema lacks a key
export type More = Agree<Options<{ min?: number; max?: number; step?: number }>, Schema>;
// @ts-expect-error: a key has another type
export type Wider = Agree<Options<{ min?: number; max?: number | string }>, Schema>;
// @ts-expect-error: only one side requires a key
export type Optional = Agree<Options<{ min?: number; max?: number }, { name?: string }>, Schema>;
