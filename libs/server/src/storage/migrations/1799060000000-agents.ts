import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Agents1799060000000 implements MigrationInterface {
  readonly name = 'Agents1799060000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE a2a.agent (id text PRIMARY KEY, names text[] NOT NULL);

      -- The default comes second, so that it is not given to the tasks that are already there.
      ALTER TABLE a2a.task ADD changed_at timestamptz;
      ALTER TABLE a2a.task ALTER changed_at SET DEFAULT now();
      ALTER TABLE a2a.process ADD agents text[];
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE a2a.task DROP changed_at;
      ALTER TABLE a2a.process DROP agents;
      DROP TABLE a2a.agent;
    `);
  }
}
