import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Inputs1799060200000 implements MigrationInterface {
  readonly name = 'Inputs1799060200000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE a2a.task ADD input text, ALTER input SET STORAGE EXTERNAL');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE a2a.task DROP input');
  }
}
