import type { Statement } from '../database/database.js';
import { notify, stampOf, writeUnlocked } from './fragments.js';

/**
 * The group commit. Each item is one run's events and steps, and counts only if its epoch and its previous event are
 * the task's. Everything else is inserted from the UPDATE's result, so nothing gets around that fence.
 * The task must be this process's too, since a database that has lost a claim gives its epoch to the next.
 *
 * A turn's last events are already in its fold, so they are logged only for a task that somebody follows.
 */
export const append: Statement = {
  name: 'a2a_append',
  text: writeUnlocked({
    items: `unnest(
        $1::uuid[], $2::int[], $3::int[], $4::int[], $5::text[], $6::text[], $7::timestamptz[], $8::text[],
        $9::boolean[], $10::text[], $11::text[], $12::text[], $13::text[], $14::float8[], $15::int[], $16::text[]
      ) WITH ORDINALITY AS given (
        key, epoch, previous_seq, seq, changes, state, status_at, status_message,
        ends_turn, artifacts, metadata, memory, question, due_in_ms, output_bytes, error, n
      )`,
    condition: 't.epoch = item.epoch AND t.seq = item.previous_seq AND t.process_id = $21::int',
    writes: `
    updated AS (
      UPDATE a2a.task t SET
        seq            = w.seq,
        state          = coalesce(w.state, t.state),
        status_at      = coalesce(w.status_at, t.status_at),
        changed_at     = CASE WHEN w.state IS NULL THEN t.changed_at ELSE now() END,
        status_message = CASE WHEN w.state IS NULL THEN t.status_message ELSE w.status_message END,
        process_id     = CASE WHEN NOT w.ends_turn THEN t.process_id END,
        folded_seq     = CASE WHEN w.ends_turn THEN w.seq ELSE t.folded_seq END,
        artifacts      = w.artifacts,
        question       = w.question,
        due_at         = now() + w.due_in_ms * interval '1 millisecond',
        metadata       = coalesce(w.metadata, t.metadata),
        memory         = coalesce(w.memory, t.memory),
        output_bytes   = coalesce(w.output_bytes, t.output_bytes)
      FROM accepted w
      WHERE t.key = w.key AND t.key = ANY ($1)
      RETURNING t.key, t.epoch, t.turn, t.watched_by, t.pushed, w.n, w.previous_seq, w.seq, w.changes, w.ends_turn, w.error
    ),
    logged AS (
      INSERT INTO a2a.event (task_key, first_seq, last_seq, changes)
      SELECT key, previous_seq + 1, seq, changes
      FROM updated
      WHERE seq > previous_seq AND (NOT ends_turn OR pushed OR watched_by IS NOT NULL)
    ),
    stepped AS (
      INSERT INTO a2a.step (task_key, key, turn, name, outcome)
      SELECT updated.key, step.key, updated.turn, step.name, step.outcome
      FROM unnest($17::int[], $18::uuid[], $19::text[], $20::text[]) AS step (n, key, name, outcome)
      JOIN updated USING (n)
      ON CONFLICT DO NOTHING
    ),
    failed AS (
      INSERT INTO a2a.incident (task_key, epoch, turn, kind, detail)
      SELECT key, epoch, turn, 'error', error FROM updated WHERE error IS NOT NULL
    )`,
    result: `
    SELECT n::int, pushed, ${stampOf('now()')} AS stamp,
      CASE WHEN watched_by <> $21::int AND seq > previous_seq THEN ${notify('$21', 'key')} END
    FROM updated`,
  }),
};
