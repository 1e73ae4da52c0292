import type { SecurityScheme } from '@a2a/protocol';
import type { CanActivate, Type } from '@nestjs/common';
import type { Identity } from '../caller.js';

/** Maps the app's request to a caller. Returning nothing, or no id, refuses the request. */
// oxlint-disable-next-line typescript/no-explicit-any -- the request's type is the app's to declare
export type Identify = (request: any) => Identity | undefined | null | Promise<Identity | undefined | null>;

/** How callers are identified. `'anonymous'` lets everyone in. */
export type AuthOptions =
  'anonymous' | BearerAuthOptions | ApiKeyAuthOptions | JwtAuthOptions | GuardAuthOptions | Identify;

export interface BearerAuthOptions {
  /** Static bearer tokens, by caller id. */
  bearer: Record<string, string | SecretOptions>;
}

export interface ApiKeyAuthOptions {
  /** Static API keys, by caller id. */
  apiKeys: Record<string, string | SecretOptions>;
  /** The header that carries the key. @default 'X-API-Key' */
  header?: string;
}

export interface SecretOptions {
  /** The token or key, in printable ASCII without spaces. */
  secret: string;
  /** The scopes of whoever presents it. @default none */
  scopes?: string[];
}

export interface JwtAuthOptions {
  /** Takes bearer tokens that your identity provider has signed. */
  jwt: {
    /** Where the provider publishes its keys. */
    jwksUrl: string;
    /** The `iss` claim that a token must have. */
    issuer: string;
    /** What a token's `aud` claim must name. */
    audience: string;
  };
}

export interface GuardAuthOptions {
  /** Run after the app's global guards, which always apply. @default [] */
  guards?: (Type<CanActivate> | CanActivate)[];
  /** Says who the caller is, once the guards have let the request in. */
  caller: Identify;
  /** What the card tells clients to present. @default a bearer token */
  scheme?: SecurityScheme;
}
