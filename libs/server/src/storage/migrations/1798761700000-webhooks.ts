import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Webhooks1798761700000 implements MigrationInterface {
  readonly name = 'Webhooks1798761700000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE a2a.webhook (
        key           uuid PRIMARY KEY,
        task_key      uuid NOT NULL REFERENCES a2a.task ON DELETE CASCADE,
        created_at    timestamptz NOT NULL DEFAULT now(),
        due_at        timestamptz,
        failing_since timestamptz,
        delivered_seq integer NOT NULL DEFAULT 0,
        pending_seq   integer,
        stopped_seq   integer,
        attempts      integer NOT NULL DEFAULT 0,
        epoch         integer NOT NULL DEFAULT 1,
        process_id    integer,
        finished      boolean NOT NULL DEFAULT false,
        id            text NOT NULL,
        dialect       text NOT NULL,
        url           text NOT NULL,
        issuer        text NOT NULL,
        secrets       text,
        error         text,
        unsent        text,
        UNIQUE (task_key, id)
      );
      CREATE INDEX webhook_open ON a2a.webhook (key) WHERE NOT finished AND stopped_seq IS NULL;
      CREATE INDEX webhook_failing ON a2a.webhook (key) WHERE failing_since IS NOT NULL;

      CREATE TABLE a2a.signing_key (
        kid         text PRIMARY KEY,
        algorithm   text NOT NULL,
        public_jwk  text NOT NULL,
        private_key text NOT NULL,
        active_at   timestamptz NOT NULL,
        expires_at  timestamptz
      );
      CREATE UNIQUE INDEX signing_key_newest ON a2a.signing_key (algorithm) WHERE expires_at IS NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE a2a.signing_key, a2a.webhook');
  }
}
