import type { SecurityScheme } from '@a2a/protocol';
import { Inject, Injectable, type CanActivate, type ExecutionContext, type Type } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { SETTINGS, type Settings } from '../options/module.options.js';
import { BEARER_SCHEME, bearerTokenOf, type AuthMethod } from './auth-method.js';
import { ANONYMOUS, type Caller } from './caller.js';
import { hostAuth } from './custom.auth.js';
import { jwtAuth } from './jwt.auth.js';
import { secretAuth } from './secret.auth.js';

/** The one gate that every binding goes through. */
@Injectable()
export class Authenticator {
  private method!: AuthMethod;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly moduleRef: ModuleRef,
  ) {}

  get scheme(): SecurityScheme | undefined {
    return this.method.scheme;
  }

  async load(): Promise<void> {
    this.method = await this.chosenMethod();
  }

  /** The context's first argument is the request, with its `headers`. */
  identify(context: ExecutionContext): Caller | Promise<Caller> {
    return this.method.identify(context);
  }

  private async chosenMethod(): Promise<AuthMethod> {
    const { auth } = this.settings;
    if (auth === 'anonymous') return { identify: () => ANONYMOUS };
    if (typeof auth === 'function') return hostAuth([], auth);
    if ('bearer' in auth) return secretAuth(auth.bearer, BEARER_SCHEME, bearerTokenOf);
    if ('jwt' in auth) return jwtAuth(auth.jwt);
    if ('apiKeys' in auth) {
      const scheme = { apiKeySecurityScheme: { location: 'header', name: auth.header } };
      const header = auth.header.toLowerCase();
      return secretAuth(auth.apiKeys, scheme, (headers) => headers[header]?.toString());
    }
    const guards = await Promise.all(auth.guards.map((guard) => this.instanceOf(guard)));
    return hostAuth(guards, auth.caller, auth.scheme);
  }

  /** A guard that the host provides keeps its own module's dependencies. Any other is made here. */
  private async instanceOf(guard: Type<CanActivate> | CanActivate): Promise<CanActivate> {
    if (typeof guard !== 'function') return guard;
    try {
      return this.moduleRef.get(guard, { strict: false });
    } catch {
      return this.moduleRef.create(guard);
    }
  }
}
