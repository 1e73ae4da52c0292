import type { ProtocolVersion } from '@a2a/protocol';
import {
  createPrivateKey,
  createPublicKey,
  generateKeyPair,
  hash,
  sign,
  type JsonWebKey,
  type KeyObject,
} from 'node:crypto';
import { promisify } from 'node:util';
import type { SigningAlgorithm } from '../entities/signing-key.entity.js';

export type PublicJwk = JsonWebKey & { kid: string; alg: SigningAlgorithm; use: 'sig' };

const generate = promisify(generateKeyPair);

export const base64url = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url');

/** The receivers of 0.1 verify only RSA signatures. */
export function algorithmFor(version: ProtocolVersion): SigningAlgorithm {
  return version === '0.1' ? 'RS256' : 'ES256';
}

export class SigningKey {
  readonly algorithm: SigningAlgorithm;
  readonly kid: string;
  readonly jwk: PublicJwk;
  private readonly jwtHeader: string;

  private constructor(
    readonly privateKey: KeyObject,
    kid?: string,
  ) {
    const { crv, e, kty, n, x, y } = createPublicKey(privateKey).export({ format: 'jwk' });
    // In the order of RFC 7638, whose thumbprint is the key's id.
    const members = JSON.stringify({ crv, e, kty, n, x, y });
    this.algorithm = algorithmOf(privateKey);
    this.kid = kid ?? hash('sha256', members, 'base64url');
    this.jwk = { ...(JSON.parse(members) as JsonWebKey), kid: this.kid, alg: this.algorithm, use: 'sig' };
    this.jwtHeader = base64url({ alg: this.algorithm, kid: this.kid, typ: 'JWT' });
  }

  static async generate(algorithm: SigningAlgorithm): Promise<SigningKey> {
    const pair =
      algorithm === 'ES256' ? generate('ec', { namedCurve: 'P-256' }) : generate('rsa', { modulusLength: 2048 });
    return new SigningKey((await pair).privateKey);
  }

  /** From a private key as PEM text or as a JWK. */
  static from(given: string | JsonWebKey): SigningKey {
    if (typeof given === 'string') return new SigningKey(createPrivateKey(given));
    return new SigningKey(createPrivateKey({ key: given, format: 'jwk' }), given.kid as string | undefined);
  }

  get pem(): string {
    return this.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  }

  /** The JWS signature of `header.payload`, in base64url. */
  sign(input: string): string {
    return sign('sha256', Buffer.from(input), { key: this.privateKey, dsaEncoding: 'ieee-p1363' }).toString(
      'base64url',
    );
  }

  jwt(claims: object): string {
    const input = `${this.jwtHeader}.${base64url(claims)}`;
    return `${input}.${this.sign(input)}`;
  }
}

function algorithmOf({ asymmetricKeyType: type, asymmetricKeyDetails: details = {} }: KeyObject): SigningAlgorithm {
  if (details.namedCurve === 'prime256v1') return 'ES256';
  if (type === 'rsa' && details.modulusLength! >= 2048) return 'RS256';
  throw new Error('It must be a P-256 key, or an RSA key of at least 2048 bits');
}
