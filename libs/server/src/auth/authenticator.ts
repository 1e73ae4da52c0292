import type { SecurityScheme } from '@a2a/protocol';
import { Injectable, type ExecutionContext, type OnModuleInit } from '@nestjs/common';
import type { Caller } from '../options/caller.js';
import { BEARER_SCHEME, bearerTokenOf, type AuthMethod } from './auth-method.js';
import { AuthSettings } from './auth.settings.js';
import { ANONYMOUS } from './caller.js';
import { customAuth } from './custom.auth.js';
import { Guards } from './guards.js';
import { jwtAuth } from './jwt.auth.js';
import { secretAuth } from './secret.auth.js';

/** The one gate that every binding goes through. */
@Injectable()
export class Authenticator implements OnModuleInit {
  private method!: AuthMethod;

  constructor(
    private readonly settings: AuthSettings,
    private readonly guards: Guards,
  ) {}

  get scheme(): SecurityScheme | undefined {
    return this.method.scheme;
  }

  async onModuleInit(): Promise<void> {
    this.method = await this.chosenMethod();
  }

  /** The context's first argument is the request, with its `headers`. */
  identify(context: ExecutionContext): Caller | Promise<Caller> {
    return this.method.identify(context);
  }

  /** Whether `identify` needs only a request's headers, and none of the app's own code. */
  get isBuiltIn(): boolean {
    const { auth } = this.settings;
    return auth === 'anonymous' || (typeof auth !== 'function' && !('guards' in auth));
  }

  private async chosenMethod(): Promise<AuthMethod> {
    const { auth } = this.settings;
    if (auth === 'anonymous') return { identify: () => ANONYMOUS };
    if (typeof auth === 'function') return customAuth([], auth);
    if ('bearer' in auth) return secretAuth(auth.bearer, BEARER_SCHEME, bearerTokenOf);
    if ('jwt' in auth) return jwtAuth(auth.jwt);
    if ('apiKeys' in auth) {
      const scheme = { apiKeySecurityScheme: { location: 'header', name: auth.header } };
      const header = auth.header.toLowerCase();
      return secretAuth(auth.apiKeys, scheme, (headers) => headers[header]?.toString());
    }
    const guards = await Promise.all(auth.guards.map((guard) => this.guards.resolve(guard)));
    return customAuth(guards, auth.caller, auth.scheme);
  }
}
