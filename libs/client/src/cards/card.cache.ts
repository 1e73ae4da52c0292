import type { AgentCard } from '@a2a/protocol';
import type { A2aClientOptions } from '../client.options.js';
import { fetchCard } from './fetch-card.js';

const DEFAULT_TTL_MS = 300_000;

/** One agent's card: fetched on first use, once for all who wait, and kept when a refresh fails. */
export class CardCache {
  private card?: AgentCard;
  private expiresAt = 0;
  private loading?: Promise<AgentCard>;

  constructor(private readonly options: A2aClientOptions) {}

  async get(): Promise<AgentCard> {
    if (this.card && Date.now() < this.expiresAt) return this.card;
    return (this.loading ??= this.load().finally(() => (this.loading = undefined)));
  }

  expire(): void {
    this.expiresAt = 0;
  }

  private async load(): Promise<AgentCard> {
    try {
      this.card = await fetchCard({ ...this.options, timeoutMs: undefined });
    } catch (error) {
      if (!this.card) throw error;
    }
    this.expiresAt = Date.now() + (this.options.cardTtlMs ?? DEFAULT_TTL_MS);
    return this.card;
  }
}
