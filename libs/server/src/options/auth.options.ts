import type { SecurityScheme } from '@a2a/protocol';
import type { CanActivate, Type } from '@nestjs/common';
import { z } from 'zod';
import type { Identity } from './caller.js';
import { callable, httpUrl, text } from './schema-types.js';

/** Maps the app's request to a caller. Returning nothing, or no id, refuses the request. */
// oxlint-disable-next-line typescript/no-explicit-any -- the request's type is the app's to declare
export type Identify = (request: any) => Identity | undefined | null | Promise<Identity | undefined | null>;

const secret = z.string().regex(/^[\x21-\x7e]+$/, 'must be printable ASCII without spaces');

const headerName = z.string().regex(/^[\w-]+$/, 'must be the name of a header');

export const secretsByCaller = z
  .record(text, z.union([secret, z.strictObject({ secret, scopes: z.array(text).optional() })], 'must be a secret'))
  .refine((secrets) => Object.keys(secrets).length > 0, 'must name at least one caller')
  .refine((secrets) => {
    const values = Object.values(secrets).map((entry) => (typeof entry === 'string' ? entry : entry.secret));
    return new Set(values).size === values.length;
  }, 'must give each caller a secret of its own');

const jwt = z.strictObject({ jwksUrl: httpUrl, issuer: text, audience: text });

const guard = z.custom<Type<CanActivate> | CanActivate>(
  (value) => typeof value === 'function' || typeof (value as CanActivate | undefined)?.canActivate === 'function',
  'must be a guard',
);

export const authOptions = z.union(
  [
    z.literal('anonymous'),
    callable<Identify>(),
    /** Static bearer tokens, by caller id. */
    z.strictObject({ bearer: secretsByCaller }),
    /** Static API keys, by caller id. */
    z.strictObject({ apiKeys: secretsByCaller, header: headerName.default('X-API-Key') }),
    z.strictObject({ jwt }),
    z.strictObject({
      /** Run after the app's global guards, which always apply. */
      guards: z.array(guard).default([]),
      caller: callable<Identify>(),
      /** What the card tells clients to present. A bearer token unless set. */
      scheme: z.custom<SecurityScheme>((value) => typeof value === 'object', 'must be a security scheme').optional(),
    }),
  ],
  "must be 'anonymous', { bearer }, { apiKeys }, { jwt }, { guards, caller } or a function",
);

export type AuthOptions = z.input<typeof authOptions>;
export type AuthChoice = z.output<typeof authOptions>;
export type SecretsByCaller = z.output<typeof secretsByCaller>;
export type JwtSettings = z.output<typeof jwt>;
