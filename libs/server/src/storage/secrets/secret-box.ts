import { Inject, Injectable } from '@nestjs/common';
import { createCipheriv, createDecipheriv, createSecretKey, hkdfSync, randomBytes, type KeyObject } from 'node:crypto';
import { StorageSettings } from '../storage.settings.js';

const CIPHER = 'aes-256-gcm';
export const PREFIX = `${CIPHER}:`;
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts what is stored, if the `secret` option is set. The first secret seals, and any of them opens. */
@Injectable()
export class SecretBox {
  private readonly keys: KeyObject[];

  constructor(@Inject(StorageSettings) { secret }: Pick<StorageSettings, 'secret'>) {
    this.keys = (secret || []).map((each) =>
      createSecretKey(Buffer.from(hkdfSync('sha256', each, '', 'nest-a2a', 32))),
    );
  }

  seal(text: string): string {
    if (this.keys.length === 0) return text;
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, this.keys[0], iv);
    return PREFIX + Buffer.concat([iv, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64');
  }

  open(stored: string): string {
    if (!stored.startsWith(PREFIX)) return stored;
    for (const key of this.keys) {
      const text = decrypted(stored, key);
      if (text !== undefined) return text;
    }
    throw new Error('A stored value was encrypted with a secret that the `secret` option does not have');
  }

  /** Whether a value was stored in the clear or under an older secret, and so should be sealed again. */
  isOutdated(stored: string): boolean {
    return this.keys.length > 0 && (!stored.startsWith(PREFIX) || decrypted(stored, this.keys[0]) === undefined);
  }
}

function decrypted(stored: string, key: KeyObject): string | undefined {
  const bytes = Buffer.from(stored.slice(PREFIX.length), 'base64');
  try {
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, IV_BYTES)).setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
