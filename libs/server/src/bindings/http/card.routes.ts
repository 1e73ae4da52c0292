import { Injectable } from '@nestjs/common';
import type { AbstractHttpAdapter } from '@nestjs/core';
import { hash } from 'node:crypto';
import { AgentRegistry } from '../../agents/agent.registry.js';
import { CardService } from '../../cards/card.service.js';
import { HttpExchange, type HostRequest, type HostResponse } from './http-exchange.js';
import { HttpPaths, joinPath } from './http-paths.js';

const CARD_NAMES = ['agent-card.json', 'agent.json'];

/** Serves the public card. It is for callers who have no credentials yet, so it is no controller and meets no guard. */
@Injectable()
export class CardRoutes {
  constructor(
    private readonly cards: CardService,
    private readonly registry: AgentRegistry,
    private readonly paths: HttpPaths,
  ) {}

  register(adapter: AbstractHttpAdapter): void {
    for (const base of new Set(['', this.paths.mount])) {
      for (const name of CARD_NAMES) {
        adapter.get(joinPath(base, '.well-known', name), (request: HostRequest, response: HostResponse) =>
          this.send(new HttpExchange(request, response)),
        );
      }
    }
  }

  private send(exchange: HttpExchange): void {
    const card = this.cards.publicCard(this.registry.defaultAgent, this.paths.publicUrl(exchange), exchange.version);
    const etag = `"${hash('sha256', JSON.stringify(card), 'base64url')}"`;
    const headers = { etag, 'cache-control': 'public, max-age=300' };
    exchange.outgoing.appendHeader('vary', 'A2A-Version');
    if (exchange.header('if-none-match')?.includes(etag)) exchange.writeHead(304, headers).end();
    else exchange.sendJson(200, card, headers);
  }
}
