import type { AgentCard } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { KeyStore } from '../storage/secrets/key.store.js';
import { CardSettings } from './cards.settings.js';

/** Signs cards as section 8.4 of the specification says, with the key that signs notifications. */
@Injectable()
export class CardSigner {
  constructor(
    private readonly settings: CardSettings,
    private readonly keys: KeyStore,
  ) {
    if (settings.signCards && !settings.publicUrl) {
      throw new Error('signCards needs publicUrl, or a caller could have a card signed that leads to any host');
    }
  }

  /** The signature is over the 1.0 fields alone, so it holds when those of the old dialects are added. */
  async sign(card: AgentCard, mountUrl: string | undefined): Promise<AgentCard> {
    if (!this.settings.signCards) return card;
    const key = await this.keys.signer();
    const sdk = await import('@a2a-js/sdk');
    const header = { typ: 'JOSE', jku: `${mountUrl}/.well-known/jwks.json` };
    // The official client verifies a card after it has parsed it, and its canonical form then lacks the security
    // schemes. Where that makes a difference, it gets a second signature.
    const forms = new Set([card as never, sdk.AgentCard.fromJSON(card)].map((form) => sdk.canonicalizeAgentCard(form)));
    const signatures = await Promise.all([...forms].map((form) => key.signDetached(form, header)));
    return { ...card, signatures };
  }
}
