import { Injectable } from '@nestjs/common';
import { Like, Not } from 'typeorm';
import { AgentRegistry } from '../agents/agent.registry.js';
import { Routine } from '../concurrency/routine.js';
import { Database } from '../storage/database/database.js';
import { SigningKeyEntity } from '../storage/entities/signing-key.entity.js';
import { PREFIX, SecretBox } from '../storage/secrets/secret-box.js';
import { ofAgents } from '../storage/sql/scope.sql.js';

/** It repeats, since during a deploy the replicas that have no secret yet go on writing. */
const PAUSE_MS = 3_600_000;
const PAGE = 500;

const FIND_CLEAR = `
  SELECT w.key, w.secrets FROM a2a.webhook w JOIN a2a.task t ON t.key = w.task_key
  WHERE ($1::uuid IS NULL OR w.key > $1) AND NOT starts_with(w.secrets, '${PREFIX}') AND ${ofAgents('$2')}
  ORDER BY w.key LIMIT ${PAGE}`;

/** One row at a time, so that it cannot deadlock with deliveries. Credentials that were replaced meanwhile stay. */
const SEAL = 'UPDATE a2a.webhook SET secrets = $3 WHERE key = $1 AND secrets = $2';

/** Encrypts what was stored in the clear before the `secret` option was set. */
@Injectable()
export class Sealer {
  readonly routine = new Routine('A2aSealer', PAUSE_MS, () => this.seal());
  private after?: string;

  constructor(
    private readonly database: Database,
    private readonly registry: AgentRegistry,
    private readonly box: SecretBox,
  ) {}

  private seal(): Promise<void> {
    return this.database.orm(async (orm) => {
      for (const { kid, privateKey } of await orm.findBy(SigningKeyEntity, { privateKey: Not(Like(`${PREFIX}%`)) })) {
        await orm.update(SigningKeyEntity, { kid }, { privateKey: this.box.seal(privateKey) });
      }
      const clear = await orm.query<{ key: string; secrets: string }[]>(FIND_CLEAR, [this.after, this.registry.ids]);
      for (const { key, secrets } of clear) await orm.query(SEAL, [key, secrets, this.box.seal(secrets)]);
      this.after = clear.at(PAGE - 1)?.key;
      if (this.after) this.routine.hurry();
    });
  }
}
