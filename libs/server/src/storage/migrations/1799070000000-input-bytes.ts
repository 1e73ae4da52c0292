import type { MigrationInterface, QueryRunner } from 'typeorm';

export class InputBytes1799070000000 implements MigrationInterface {
  readonly name = 'InputBytes1799070000000';

  /** Tasks that are already there count from nothing, so that one which is past the limit can still be answered. */
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE a2a.task ADD input_bytes integer NOT NULL DEFAULT 0');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE a2a.task DROP input_bytes');
  }
}
