import type { MigrationInterface, QueryRunner } from 'typeorm';

export class TaskCounts1799060100000 implements MigrationInterface {
  readonly name = 'TaskCounts1799060100000';

  /** Postgres stores equal keys once, so this index is small, and a count need not read the table. */
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('CREATE INDEX task_counts ON a2a.task (agent, owner, state)');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX a2a.task_counts');
  }
}
