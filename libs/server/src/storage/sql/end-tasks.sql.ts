import type { Statement } from '../database/database.js';
import { IS_ACTIVE, IS_WAITING, notify, writeUnlocked } from './fragments.js';

/**
 * Ends tasks from outside their runs, which the raised epoch then shuts out. A null epoch stands for any. Every
 * process is told, the sender too, since its statement may commit without its ever hearing so.
 */
export const endTasks: Statement = {
  name: 'a2a_end_tasks',
  text: writeUnlocked({
    items: `unnest($1::uuid[], $2::int[], $3::text[], $4::timestamptz[], $5::text[], $6::text[], $7::text[])
        WITH ORDINALITY AS given (key, epoch, state, at, status_message, changes, incident, n)`,
    condition: `t.epoch = coalesce(item.epoch, t.epoch) AND (t.${IS_ACTIVE} OR t.${IS_WAITING})`,
    writes: `
    updated AS (
      UPDATE a2a.task t SET
        epoch = t.epoch + 1, seq = t.seq + 1, process_id = NULL, due_at = NULL, question = NULL,
        state = e.state, status_at = e.at, changed_at = now(), status_message = e.status_message,
        reply = CASE WHEN t.${IS_WAITING} THEN t.status_message END
      FROM accepted e
      WHERE t.key = e.key AND t.key = ANY ($1)
      RETURNING t.key, t.seq, t.epoch, t.turn, t.pushed, e.n, e.changes, e.incident
    ),
    logged AS (
      INSERT INTO a2a.event (task_key, first_seq, last_seq, changes)
      SELECT key, seq, seq, changes FROM updated
    ),
    noted AS (
      INSERT INTO a2a.incident (task_key, epoch, turn, kind)
      SELECT key, epoch - 1, turn, incident FROM updated
    )`,
    result: `SELECT n::int, seq, pushed, ${notify('0', 'key')} FROM updated`,
  }),
};
