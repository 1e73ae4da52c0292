import { z } from 'zod';

const origin = z.string().refine((given) => URL.canParse(given) && new URL(given).origin === given, {
  error: 'must be an origin, such as https://app.example.com',
});

export const bindingOptions = z
  .strictObject({
    rest: z.boolean().default(true),
    events: z.boolean().default(true),
    webSocket: z.union([z.boolean(), z.strictObject({ origins: z.array(origin) })]).default(true),
  })
  .prefault({});

export type BindingName = 'jsonRpc' | keyof z.output<typeof bindingOptions>;

export function servesBinding(
  binding: BindingName,
  { bindings, versions }: { bindings: z.output<typeof bindingOptions>; versions: string[] },
): boolean {
  if (binding === 'rest' && !versions.includes('1.0')) return false;
  return binding === 'jsonRpc' || bindings[binding] !== false;
}
