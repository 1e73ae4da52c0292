import type { SecurityScheme } from '@a2a/protocol';
import type { CanActivate, Type } from '@nestjs/common';
import { z } from 'zod';
import type { Identify } from './interfaces/auth-options.interface.js';
import { callable, httpUrl, text } from './schema-types.js';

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
    z.strictObject({ bearer: secretsByCaller }),
    z.strictObject({ apiKeys: secretsByCaller, header: headerName.default('X-API-Key') }),
    z.strictObject({ jwt }),
    z.strictObject({
      guards: z.array(guard).default([]),
      caller: callable<Identify>(),
      scheme: z.custom<SecurityScheme>((value) => typeof value === 'object', 'must be a security scheme').optional(),
    }),
  ],
  "must be 'anonymous', { bearer }, { apiKeys }, { jwt }, { guards, caller } or a function",
);

export type AuthChoice = z.output<typeof authOptions>;
export type SecretsByCaller = z.output<typeof secretsByCaller>;
export type JwtSettings = z.output<typeof jwt>;
