import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Lines1799070100000 implements MigrationInterface {
  readonly name = 'Lines1799070100000';

  /** The collation and the CASE hide the index from other statements, and other indexes from those that read the lines. */
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE a2a.task ADD queued_at timestamptz, ADD spent_ms double precision NOT NULL DEFAULT 0;

      UPDATE a2a.task SET queued_at = status_at, due_at = NULL
      WHERE due_at IS NOT NULL AND attempt = 1 AND state IN ('TASK_STATE_SUBMITTED', 'TASK_STATE_WORKING');

      CREATE INDEX task_in_line ON a2a.task (agent COLLATE "C", skill COLLATE "C", owner COLLATE "C", queued_at)
        WHERE CASE WHEN process_id IS NULL AND due_at IS NULL
          THEN state IN ('TASK_STATE_SUBMITTED', 'TASK_STATE_WORKING') END;

      CREATE TABLE a2a.departure (process_id integer PRIMARY KEY, seen_at timestamptz NOT NULL);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE a2a.departure;
      DROP INDEX a2a.task_in_line;
      UPDATE a2a.task SET due_at = now()
      WHERE process_id IS NULL AND due_at IS NULL AND state IN ('TASK_STATE_SUBMITTED', 'TASK_STATE_WORKING');
      ALTER TABLE a2a.task DROP queued_at, DROP spent_ms;
    `);
  }
}
