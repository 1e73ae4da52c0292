import type { AgentCard } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { AbstractHttpAdapter } from '@nestjs/core';
import { hash } from 'node:crypto';
import type { Agent } from '../../agents/agent.js';
import { AgentRegistry } from '../../agents/agent.registry.js';
import { CardService } from '../../cards/card.service.js';
import { AgentPaths } from './agent-paths.js';
import { HttpExchange, type AppRequest, type AppResponse } from './http-exchange.js';
import { HttpGate } from './http-gate.js';
import { HttpPaths, joinPath } from './http-paths.js';

const CARD_NAMES = ['agent-card.json', 'agent.json'];

/** Serves the public card. It is for callers who have no credentials yet, so it is no controller and meets no guard. */
@Injectable()
export class CardRoutes {
  /** A card follows from the code and the options. Only its ETag decides on a 304, since replicas start apart. */
  private readonly started = new Date().toUTCString();

  constructor(
    private readonly cards: CardService,
    private readonly registry: AgentRegistry,
    private readonly paths: HttpPaths,
    private readonly agents: AgentPaths,
    private readonly gate: HttpGate,
  ) {}

  register(adapter: AbstractHttpAdapter): void {
    for (const [base, agent = this.registry.defaultAgent] of this.agents.wellKnownBases()) {
      for (const name of CARD_NAMES) {
        adapter.get(joinPath(base, '.well-known', name), (request: AppRequest, response: AppResponse) =>
          this.send(new HttpExchange(request, response), agent),
        );
      }
    }
  }

  private async send(exchange: HttpExchange, agent: Agent): Promise<void> {
    try {
      const card = await this.cards.publicCard(agent, this.paths.publicUrl(exchange), exchange.version);
      const tag = tagOf(card);
      const headers = {
        etag: card.signatures ? `W/${tag}` : tag,
        'last-modified': this.started,
        'cache-control': 'public, max-age=300',
      };
      exchange.outgoing.appendHeader('vary', 'A2A-Version');
      if (exchange.header('if-none-match')?.includes(tag)) exchange.writeHead(304, headers).end();
      else exchange.sendJson(200, card, headers);
    } catch (thrown) {
      this.gate.refuse(exchange, thrown);
    }
  }
}

/** Two signatures of one card by one key differ, and either will do. */
function tagOf(card: AgentCard): string {
  const stable = { ...card, signatures: card.signatures?.map((signature) => signature.protected) };
  return `"${hash('sha256', JSON.stringify(stable), 'base64url')}"`;
}
