import { Injectable } from '@nestjs/common';
import { In, IsNull, Raw, type EntityManager } from 'typeorm';
import { Batcher } from '../../concurrency/batcher.js';
import { ExpiringCache } from '../../concurrency/expiring-cache.js';
import { Database } from '../database/database.js';
import { SigningKeyEntity, type SigningAlgorithm } from '../entities/signing-key.entity.js';
import { StorageSettings } from '../storage.settings.js';
import { SecretBox } from './secret-box.js';
import { algorithmFor, SigningKey, type PublicJwk } from './signing-key.js';

export interface RotationOptions {
  /** How long the new keys are published before they sign, so that receivers' caches have them. @default 600_000 */
  leadMs?: number;
  /** How long the old keys stay published after that. @default 86_400_000 (a day) */
  overlapMs?: number;
}

/** How long a process signs with a key before it looks for a newer one. */
const RELOAD_MS = 5000;

const fromNow = (ms: number) => (): string => `now() + ${Number(ms)} * interval '1 millisecond'`;
const EXPIRED = Raw((column) => `${column} <= now()`);
const UNEXPIRED = Raw((column) => `(${column} IS NULL OR ${column} > now())`);

/** The keys that this service signs with: those in the options, or else ones that all replicas share in the database. */
@Injectable()
export class KeyStore {
  private readonly supplied: SigningKey[] = [];
  /** Those that the served dialects need and that no supplied key covers. */
  private storedAlgorithms: SigningAlgorithm[] = [];
  private readonly signers = new ExpiringCache(RELOAD_MS, (algorithm: SigningAlgorithm) => this.load(algorithm));
  /** Read afresh, so that no replica signs with a key that another has yet to publish. */
  private readonly publications = new Batcher({
    run: async (readers: void[]) => Array<PublicJwk[]>(readers.length).fill(await this.readPublished()),
  });

  /** @internal */
  constructor(
    private readonly settings: StorageSettings,
    private readonly database: Database,
    private readonly box: SecretBox,
  ) {}

  private get signsAnything(): boolean {
    return this.settings.push.isEnabled || this.settings.signCards;
  }

  async open(): Promise<void> {
    if (!this.signsAnything) return;
    const { signingKeys, versions } = this.settings;
    for (const [index, given] of signingKeys.entries()) this.supplied.push(await suppliedKey(given, index));
    const needed = new Set<SigningAlgorithm>(['ES256', ...versions.map(algorithmFor)]);
    this.storedAlgorithms = [...needed].filter((algorithm) => !this.suppliedFor(algorithm));
    await this.assertReadable();
  }

  /** A process that could not sign would take tasks and never notify anyone of them. */
  private async assertReadable(): Promise<void> {
    const where = { algorithm: In(this.storedAlgorithms), expiresAt: IsNull() };
    const rows = await this.database.orm((orm) => orm.findBy(SigningKeyEntity, where));
    try {
      for (const { privateKey } of rows) this.box.open(privateKey);
    } catch (cause) {
      throw new Error(
        'The stored signing keys were encrypted with a secret that the `secret` option does not have. Add that secret, ' +
          'or give this service its own `database.schema`. If the secret is lost, delete the rows of the table signing_key',
        { cause },
      );
    }
  }

  /** The key to sign with now. It is made on first use. */
  async signer(algorithm: SigningAlgorithm = 'ES256'): Promise<SigningKey> {
    return this.suppliedFor(algorithm) ?? this.signers.get(algorithm);
  }

  async jwks(): Promise<{ keys: PublicJwk[] }> {
    return { keys: [...this.supplied.map(({ jwk }) => jwk), ...(await this.publications.add())] };
  }

  async rotate({ leadMs = 600_000, overlapMs = 86_400_000 }: RotationOptions = {}): Promise<void> {
    if (!(leadMs >= 0 && overlapMs >= 0)) throw new RangeError('leadMs and overlapMs must not be negative');
    if (!this.signsAnything) throw new Error('With `push: false` and no `signCards`, there are no keys to rotate');
    if (this.suppliedFor('ES256')) throw new Error('Keys from the `signingKeys` option are rotated by changing it');
    await this.publications.add();
    const keys = await Promise.all(this.storedAlgorithms.map((algorithm) => SigningKey.generate(algorithm)));
    await this.database.orm((orm) =>
      orm.transaction(async (transaction) => {
        await transaction.delete(SigningKeyEntity, { expiresAt: EXPIRED });
        const expiresAt = (): string => `least(expires_at, ${fromNow(leadMs + overlapMs)()})`;
        await transaction.update(SigningKeyEntity, { expiresAt: UNEXPIRED }, { expiresAt });
        for (const key of keys) await this.insert(transaction, key, leadMs);
      }),
    );
    this.signers.clear();
  }

  private suppliedFor(algorithm: SigningAlgorithm): SigningKey | undefined {
    return this.supplied.find((key) => key.algorithm === algorithm);
  }

  private async load(algorithm: SigningAlgorithm): Promise<SigningKey> {
    const where = { algorithm, expiresAt: UNEXPIRED, activeAt: Raw((column) => `${column} <= now()`) };
    const read = (orm: EntityManager): Promise<SigningKeyEntity | null> =>
      orm.findOne(SigningKeyEntity, { where, order: { activeAt: 'DESC' } });
    let row = await this.database.orm(read);
    if (!row) {
      await this.create(algorithm);
      row = await this.database.orm((orm) => orm.findOneByOrFail(SigningKeyEntity, { algorithm, expiresAt: IsNull() }));
    }
    const { kid, privateKey } = row;
    const pem = this.box.open(privateKey);
    if (this.box.isOutdated(privateKey)) {
      await this.database.orm((orm) => orm.update(SigningKeyEntity, { kid }, { privateKey: this.box.seal(pem) }));
    }
    return SigningKey.from(pem);
  }

  private async readPublished(): Promise<PublicJwk[]> {
    const query = { where: { expiresAt: UNEXPIRED }, order: { algorithm: 'ASC', activeAt: 'DESC' } } as const;
    const rows = await this.database.orm((orm) => orm.find(SigningKeyEntity, query));
    const missing = this.storedAlgorithms.find((algorithm) => !rows.some((row) => row.algorithm === algorithm));
    if (!missing) return rows.map(({ publicJwk }) => JSON.parse(publicJwk) as PublicJwk);
    await this.create(missing);
    return this.readPublished();
  }

  private async create(algorithm: SigningAlgorithm): Promise<void> {
    const key = await SigningKey.generate(algorithm);
    await this.database.orm((orm) => this.insert(orm, key, 0));
  }

  /** Of replicas that make a key at once, one wins. */
  private async insert(orm: EntityManager, { kid, algorithm, jwk, pem }: SigningKey, leadMs: number): Promise<void> {
    const row = { kid, algorithm, publicJwk: JSON.stringify(jwk), privateKey: this.box.seal(pem) };
    const insert = orm.createQueryBuilder().insert().into(SigningKeyEntity);
    await insert
      .values({ ...row, activeAt: fromNow(leadMs) })
      .orIgnore()
      .execute();
  }
}

async function suppliedKey(given: StorageSettings['signingKeys'][number], index: number): Promise<SigningKey> {
  try {
    return await SigningKey.from(given);
  } catch (error) {
    throw new Error(`signingKeys.${index} is not a private key that can sign. ${(error as Error).message}`, {
      cause: error,
    });
  }
}
