import type { AgentCard } from '@a2a/protocol';
import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../options/module.options.js';
import { KeyStore } from '../push/keys/key.store.js';
import { base64url } from '../push/keys/signing-key.js';

/** Signs cards as section 8.4 of the specification says, with the key that signs notifications. */
@Injectable()
export class CardSigner {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly keys: KeyStore,
  ) {
    if (settings.signCards && !settings.publicUrl) {
      throw new Error('signCards needs publicUrl, or a caller could have a card signed that leads to any host');
    }
  }

  /** The signature is over the 1.0 fields alone, so it holds when those of the old dialects are added. */
  async sign(card: AgentCard, mountUrl: string | undefined): Promise<AgentCard> {
    if (!this.settings.signCards) return card;
    const [sdk, key] = await Promise.all([import('@a2a-js/sdk'), this.keys.signer()]);
    const header = base64url({
      alg: key.algorithm,
      typ: 'JOSE',
      kid: key.kid,
      jku: `${mountUrl}/.well-known/jwks.json`,
    });
    const payload = Buffer.from(sdk.canonicalizeAgentCard(card as never)).toString('base64url');
    return { ...card, signatures: [{ protected: header, signature: key.sign(`${header}.${payload}`) }] };
  }
}
