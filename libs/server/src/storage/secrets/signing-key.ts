import type { ProtocolVersion } from '@a2a/protocol';
import { createPrivateKey, createPublicKey, generateKeyPair, type JsonWebKey, type KeyObject } from 'node:crypto';
import { promisify } from 'node:util';
import type { SigningAlgorithm } from '../entities/signing-key.entity.js';

export type PublicJwk = JsonWebKey & { kid: string; alg: SigningAlgorithm; use: 'sig' };

const generate = promisify(generateKeyPair);

/** The receivers of 0.1 verify only RSA signatures. */
export function algorithmFor(version: ProtocolVersion): SigningAlgorithm {
  return version === '0.1' ? 'RS256' : 'ES256';
}

export class SigningKey {
  private constructor(
    private readonly privateKey: KeyObject,
    readonly jwk: PublicJwk,
    private readonly jose: typeof import('jose'),
  ) {}

  static async generate(algorithm: SigningAlgorithm): Promise<SigningKey> {
    const pair =
      algorithm === 'ES256' ? generate('ec', { namedCurve: 'P-256' }) : generate('rsa', { modulusLength: 2048 });
    return SigningKey.of((await pair).privateKey);
  }

  /** From a private key as PEM text or as a JWK. */
  static async from(given: string | JsonWebKey): Promise<SigningKey> {
    if (typeof given === 'string') return SigningKey.of(createPrivateKey(given));
    return SigningKey.of(createPrivateKey({ key: given, format: 'jwk' }), given.kid as string | undefined);
  }

  private static async of(privateKey: KeyObject, givenId?: string): Promise<SigningKey> {
    const alg = algorithmOf(privateKey);
    // It is an ES module only, so it stays off the main entry point's path.
    const jose = await import('jose');
    const members = createPublicKey(privateKey).export({ format: 'jwk' });
    const kid = givenId ?? (await jose.calculateJwkThumbprint(members));
    return new SigningKey(privateKey, { ...members, kid, alg, use: 'sig' }, jose);
  }

  get algorithm(): SigningAlgorithm {
    return this.jwk.alg;
  }

  get kid(): string {
    return this.jwk.kid;
  }

  get pem(): string {
    return this.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  }

  /** A JWS that leaves its payload out. */
  async signDetached(payload: string, header: object): Promise<{ protected: string; signature: string }> {
    const jws = await new this.jose.FlattenedSign(new TextEncoder().encode(payload))
      .setProtectedHeader({ alg: this.algorithm, kid: this.kid, ...header })
      .sign(this.privateKey);
    return { protected: jws.protected!, signature: jws.signature };
  }

  jwt(claims: Record<string, unknown>): Promise<string> {
    return new this.jose.SignJWT(claims)
      .setProtectedHeader({ alg: this.algorithm, kid: this.kid, typ: 'JWT' })
      .sign(this.privateKey);
  }
}

function algorithmOf({ asymmetricKeyType: type, asymmetricKeyDetails: details = {} }: KeyObject): SigningAlgorithm {
  if (details.namedCurve === 'prime256v1') return 'ES256';
  if (type === 'rsa' && details.modulusLength! >= 2048) return 'RS256';
  throw new Error('It must be a P-256 key, or an RSA key of at least 2048 bits');
}
