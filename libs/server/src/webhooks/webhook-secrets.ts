import type { PushConfig } from '@a2a/protocol';
import type { SecretBox } from '../storage/secrets/secret-box.js';

type Secrets = Pick<PushConfig, 'token' | 'authentication'>;

export function sealedSecrets({ token, authentication }: Secrets, box: SecretBox): string | null {
  return token || authentication ? box.seal(JSON.stringify({ token, authentication })) : null;
}

export function secretsOf(sealed: string | null, box: SecretBox): Secrets {
  return sealed === null ? {} : (JSON.parse(box.open(sealed)) as Secrets);
}
