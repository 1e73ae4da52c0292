import type { Statement } from '../database/database.js';
import { claimFor, IS_ACTIVE, msSince, recordColumns, writeUnlocked } from './fragments.js';

/** Gives queued tasks to a worker, if they are still in the epoch in which it found them. Small ones come whole. */
export const claimTasks: Statement = {
  name: 'a2a_claim_tasks',
  text: writeUnlocked({
    items: 'unnest($1::uuid[], $2::int[], $3::boolean[]) WITH ORDINALITY AS given (key, epoch, is_small, n)',
    condition: `t.epoch = item.epoch AND t.process_id IS NULL AND t.${IS_ACTIVE}`,
    writes: `
    claimed AS (
      UPDATE a2a.task t
      SET ${claimFor('$4')}, started_at = now()
      FROM (SELECT key, is_small, n FROM accepted) accepted
      WHERE t.key = accepted.key AND t.key = ANY ($1)
      RETURNING accepted.n::int, ${recordColumns('is_small')}, CASE WHEN is_small THEN t.input END AS input,
        t.spent_ms AS "spentMs", ${msSince('coalesce(t.changed_at, t.status_at)')} AS "waitedMs"
    )`,
    result: 'SELECT * FROM claimed',
  }),
};
