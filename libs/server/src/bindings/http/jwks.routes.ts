import { ERROR_CODES } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { AbstractHttpAdapter } from '@nestjs/core';
import { KeyStore } from '../../storage/secrets/key.store.js';
import { callerErrorOf } from '../caller-error.js';
import { AgentPaths } from './agent-paths.js';
import { HttpExchange, type AppRequest, type AppResponse } from './http-exchange.js';
import { joinPath } from './http-paths.js';

/** Serves the public keys. Like the card, they are for those who have no credentials, and meet no guard. */
@Injectable()
export class JwksRoutes {
  constructor(
    private readonly keys: KeyStore,
    private readonly agents: AgentPaths,
  ) {}

  register(adapter: AbstractHttpAdapter): void {
    for (const base of this.agents.wellKnownBases().keys()) {
      adapter.get(joinPath(base, '.well-known/jwks.json'), (request: AppRequest, response: AppResponse) =>
        this.send(new HttpExchange(request, response)),
      );
    }
  }

  private async send(exchange: HttpExchange): Promise<void> {
    try {
      exchange.sendJson(200, await this.keys.jwks(), { 'cache-control': 'public, max-age=60' });
    } catch (thrown) {
      const { reason, message } = callerErrorOf(thrown);
      exchange.sendJson(ERROR_CODES[reason].http, { message });
    }
  }
}
