import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Tasks1798761600000 implements MigrationInterface {
  readonly name = 'Tasks1798761600000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE a2a.installation (id uuid PRIMARY KEY);
      INSERT INTO a2a.installation VALUES (gen_random_uuid());

      CREATE TABLE a2a.process (
        id         integer PRIMARY KEY,
        name       text NOT NULL,
        role       text NOT NULL,
        started_at timestamptz NOT NULL,
        seen_at    timestamptz NOT NULL,
        locked_at  timestamptz
      );

      CREATE TABLE a2a.task (
        key            uuid PRIMARY KEY,
        created_at     timestamptz NOT NULL,
        status_at      timestamptz NOT NULL,
        started_at     timestamptz,
        due_at         timestamptz,
        seq            integer NOT NULL DEFAULT 1,
        folded_seq     integer NOT NULL DEFAULT 1,
        turn           integer NOT NULL DEFAULT 1,
        turn_seq       integer NOT NULL DEFAULT 1,
        epoch          integer NOT NULL DEFAULT 1,
        attempt        integer NOT NULL DEFAULT 1,
        takeovers      integer NOT NULL DEFAULT 0,
        output_bytes   integer NOT NULL DEFAULT 0,
        process_id     integer,
        watched_by     integer,
        durable        boolean NOT NULL,
        pushed         boolean NOT NULL,
        agent          text NOT NULL,
        owner          text NOT NULL,
        context_id     text NOT NULL,
        chosen_id      text,
        skill          text NOT NULL,
        dialect        text NOT NULL,
        state          text NOT NULL,
        digest         uuid,
        status_message text,
        request        text NOT NULL,
        message        text NOT NULL,
        artifacts      text,
        reply          text,
        question       text,
        metadata       text,
        memory         text
      );
      CREATE INDEX task_by_owner ON a2a.task (owner, agent, status_at, key);
      CREATE INDEX task_by_context ON a2a.task (context_id, status_at);
      CREATE INDEX task_by_time ON a2a.task (status_at);
      CREATE INDEX task_by_rare_state ON a2a.task (state, status_at)
        WHERE state <> 'TASK_STATE_COMPLETED' AND process_id IS NULL;
      CREATE INDEX task_by_process ON a2a.task (process_id) WHERE process_id IS NOT NULL;
      CREATE INDEX task_by_due_time ON a2a.task (due_at) WHERE due_at IS NOT NULL;
      CREATE INDEX task_by_chosen_id ON a2a.task (chosen_id) WHERE chosen_id IS NOT NULL;

      CREATE TABLE a2a.turn (
        task_key  uuid NOT NULL REFERENCES a2a.task ON DELETE CASCADE,
        turn      integer NOT NULL,
        first_seq integer NOT NULL,
        ended_at  timestamptz NOT NULL,
        digest    uuid,
        request   text NOT NULL,
        message   text NOT NULL,
        artifacts text,
        reply     text,
        PRIMARY KEY (task_key, turn)
      );
      CREATE INDEX turn_by_digest ON a2a.turn (task_key, digest) WHERE digest IS NOT NULL;
      CREATE INDEX turn_with_artifacts ON a2a.turn (task_key, turn) WHERE artifacts IS NOT NULL;

      CREATE TABLE a2a.event (
        task_key  uuid NOT NULL REFERENCES a2a.task ON DELETE CASCADE,
        first_seq integer NOT NULL,
        last_seq  integer NOT NULL,
        at        timestamptz NOT NULL DEFAULT now(),
        changes   text NOT NULL,
        PRIMARY KEY (task_key, last_seq)
      );
      CREATE INDEX event_by_time ON a2a.event (at);

      CREATE TABLE a2a.step (
        task_key uuid NOT NULL REFERENCES a2a.task ON DELETE CASCADE,
        key      uuid NOT NULL,
        at       timestamptz NOT NULL DEFAULT now(),
        turn     integer NOT NULL,
        name     text NOT NULL,
        outcome  text NOT NULL,
        PRIMARY KEY (task_key, key)
      );

      CREATE TABLE a2a.incident (
        task_key uuid NOT NULL REFERENCES a2a.task ON DELETE CASCADE,
        epoch    integer NOT NULL,
        at       timestamptz NOT NULL DEFAULT now(),
        turn     integer NOT NULL,
        kind     text NOT NULL,
        detail   text,
        PRIMARY KEY (task_key, epoch)
      );

      -- Compressing a large payload takes several times as long as writing it.
      ALTER TABLE a2a.task ALTER message SET STORAGE EXTERNAL, ALTER artifacts SET STORAGE EXTERNAL;
      ALTER TABLE a2a.turn ALTER message SET STORAGE EXTERNAL, ALTER artifacts SET STORAGE EXTERNAL;
      ALTER TABLE a2a.event ALTER changes SET STORAGE EXTERNAL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE a2a.incident, a2a.step, a2a.event, a2a.turn, a2a.task, a2a.process, a2a.installation',
    );
  }
}
