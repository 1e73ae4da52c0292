import type { Statement } from '../database/database.js';
import { HEAD, IS_ACTIVE, millis, writeUnlocked } from './fragments.js';

/** A run that died with its process ended at that one's last heartbeat, however much later anybody noticed. */
const RUN_ENDED_AT = `coalesce(
          (SELECT seen_at FROM a2a.departure d WHERE d.process_id = t.process_id AND r.incident = 'takeover'), now()
        )`;

/**
 * Takes durable tasks from their runs and queues them again. A handover counts neither as attempt nor as takeover. A
 * retry goes to the end of its line, once its pause is over, and the others go back to their places.
 */
export const releaseTasks: Statement = {
  name: 'a2a_release_tasks',
  text: writeUnlocked({
    items: `unnest($1::uuid[], $2::int[], $3::text[], $4::text[], $5::int[])
        WITH ORDINALITY AS given (key, epoch, incident, detail, delay_ms, n)`,
    condition: `t.epoch = item.epoch AND t.${IS_ACTIVE}`,
    writes: `
    updated AS (
      UPDATE a2a.task t SET
        epoch      = t.epoch + 1,
        process_id = NULL,
        attempt    = t.attempt + (r.incident = 'retry')::int,
        takeovers  = t.takeovers + (r.incident = 'takeover')::int,
        spent_ms   = CASE WHEN r.incident = 'retry' THEN 0
          ELSE t.spent_ms + greatest(extract(epoch FROM ${RUN_ENDED_AT} - t.started_at) * 1000, 0) END,
        started_at = NULL,
        queued_at  = CASE WHEN r.incident = 'retry' THEN now() ELSE coalesce(t.queued_at, t.status_at) END,
        due_at     = CASE WHEN r.delay_ms > 0 THEN now() + ${millis('r.delay_ms')} END
      FROM accepted r
      WHERE t.key = r.key AND t.key = ANY ($1)
      RETURNING r.n::int, r.incident, r.detail, ${HEAD}
    ),
    noted AS (
      INSERT INTO a2a.incident (task_key, epoch, turn, kind, detail)
      SELECT key, epoch - 1, turn, incident, detail FROM updated
    )`,
    result: 'SELECT * FROM updated',
  }),
};
