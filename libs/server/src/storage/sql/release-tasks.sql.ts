import type { Statement } from '../database/database.js';
import { ENQUEUE_MARGIN, HEAD, IS_ACTIVE, writeUnlocked } from './fragments.js';

/** Takes durable tasks from their runs and queues them again. A handover counts neither as attempt nor as takeover. */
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
        started_at = CASE WHEN r.incident <> 'retry' THEN t.started_at END,
        due_at     = now() + r.delay_ms * interval '1 millisecond' + ${ENQUEUE_MARGIN}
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
