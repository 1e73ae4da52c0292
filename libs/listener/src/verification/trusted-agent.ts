import { CardCache } from '@a2a/client';
import { AGENT_URN, ISSUER_EXTENSION } from '@a2a/protocol';
import { createRemoteJWKSet, errors, jwtVerify, type JWTPayload } from 'jose';
import { hash, timingSafeEqual } from 'node:crypto';
import type { TrustedAgentOptions } from '../listener-options.interface.js';
import { NotificationRefusal } from '../notification.refusal.js';

const ALGORITHMS = ['ES256', 'ES384', 'ES512', 'RS256', 'RS384', 'RS512', 'PS256', 'EdDSA', 'Ed25519'];
const CLOCK_TOLERANCE_SECONDS = 30;
/** An unknown key makes the listener fetch the keys again, but no more often than this. */
const KEYS_COOLDOWN_MS = 1000;

const digestOf = (secret: string): Buffer => hash('sha256', secret, 'buffer');

/** Origin and path, so that two spellings of one address compare equal. */
export function addressOf(url: string): string {
  if (!URL.canParse(url)) return url;
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/$/, '');
}

/** One sender. Its keys and its card come only from the configured URLs, never from one that a notification names. */
export class TrustedAgent {
  private readonly tokenDigest?: Buffer;
  private readonly keys?: ReturnType<typeof createRemoteJWKSet>;
  private readonly cards?: CardCache;

  constructor(
    readonly name: string,
    readonly options: TrustedAgentOptions,
  ) {
    const { url, jwksUrl, token, unsigned, issuer } = options;
    if (token) this.tokenDigest = digestOf(token);
    if (unsigned) return;
    const keysUrl = new URL(jwksUrl ?? '/.well-known/jwks.json', url);
    this.keys = createRemoteJWKSet(keysUrl, { cooldownDuration: KEYS_COOLDOWN_MS });
    if (url && !issuer) this.cards = new CardCache({ url, name });
  }

  takesToken(token = ''): boolean {
    return !this.tokenDigest || timingSafeEqual(this.tokenDigest, digestOf(token));
  }

  /** Judged by the options alone. */
  isNamedBy(claimed: string | undefined): boolean {
    const { issuer, url, jwksUrl, version } = this.options;
    if (claimed === undefined) return version === '0.1';
    if (issuer) return [issuer].flat().includes(claimed);
    if (url) return addressOf(claimed) === addressOf(url);
    return claimed.startsWith(AGENT_URN) || URL.parse(claimed)?.origin === new URL(jwksUrl!).origin;
  }

  /** An agent signs as its card says, which need not be as the URL that it is reached by from here. */
  async cardGives(claimed: string | undefined): Promise<boolean> {
    if (!this.cards || claimed === undefined) return false;
    const { capabilities, supportedInterfaces } = await this.cards.get().catch((cause: unknown) => {
      throw new NotificationRefusal(503, 'The issuer cannot be checked yet', { cause });
    });
    const declared = capabilities.extensions?.find(({ uri }) => uri === ISSUER_EXTENSION)?.params?.issuer;
    return claimed === declared || supportedInterfaces.some(({ url }) => addressOf(url) === addressOf(claimed));
  }

  async verify(jwt: string, maxAgeMs: number): Promise<JWTPayload> {
    const keys = this.keys!;
    const couldRefetch = !keys.coolingDown;
    const keyFor: Parameters<typeof jwtVerify>[1] = (header, token) =>
      keys(header, token).catch((error: Error) => {
        const isUnknown = error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys;
        if (isUnknown && couldRefetch) throw error;
        throw new NotificationRefusal(503, 'The signing key is not to be had yet', { cause: error });
      });
    try {
      const limits = { maxTokenAge: maxAgeMs / 1000, clockTolerance: CLOCK_TOLERANCE_SECONDS };
      return (await jwtVerify(jwt, keyFor, { algorithms: ALGORITHMS, ...limits })).payload;
    } catch (error) {
      if (error instanceof NotificationRefusal) throw error;
      throw new NotificationRefusal(401, `The signature is not valid: ${(error as Error).message}`);
    }
  }
}
