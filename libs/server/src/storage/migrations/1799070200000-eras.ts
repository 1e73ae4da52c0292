import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Eras1799070200000 implements MigrationInterface {
  readonly name = 'Eras1799070200000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE UNLOGGED TABLE a2a.era (
        is_current boolean PRIMARY KEY DEFAULT true CHECK (is_current),
        id         text NOT NULL,
        began_at   timestamptz NOT NULL DEFAULT now()
      );
      INSERT INTO a2a.era (id) VALUES ('');

      ALTER TABLE a2a.webhook ADD era text NOT NULL DEFAULT '', ADD takeovers integer NOT NULL DEFAULT 0;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE a2a.webhook DROP era, DROP takeovers; DROP TABLE a2a.era');
  }
}
