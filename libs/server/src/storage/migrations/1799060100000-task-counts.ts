import type { MigrationInterface, QueryRunner } from 'typeorm';

export class TaskCounts1799060100000 implements MigrationInterface {
  readonly name = 'TaskCounts1799060100000';

  /**
   * Postgres stores equal keys once, so this index is small, and a count need not read the table. Its condition always
   * holds. It hides the index from prepared statements, whose lasting plans would choose it while the table is small.
   */
  async up(runner: QueryRunner): Promise<void> {
    await runner.query("CREATE INDEX task_counts ON a2a.task (agent, owner, state) WHERE agent <> ''");
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX a2a.task_counts');
  }
}
