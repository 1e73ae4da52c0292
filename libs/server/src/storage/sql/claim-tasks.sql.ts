import type { Statement } from '../database/database.js';
import { claimFor, IS_ACTIVE, msSince, recordColumns, writeUnlocked } from './fragments.js';

/** Gives queued tasks to a worker. A job that was enqueued for an earlier epoch gets nothing. */
export const claimTasks: Statement = {
  name: 'a2a_claim_tasks',
  text: writeUnlocked({
    items: 'unnest($1::uuid[], $2::int[]) WITH ORDINALITY AS given (key, epoch, n)',
    condition: `t.epoch = item.epoch AND t.process_id IS NULL AND t.${IS_ACTIVE}`,
    writes: `
    claimed AS (
      UPDATE a2a.task t
      SET ${claimFor('$3')}, started_at = coalesce(t.started_at, now())
      FROM (SELECT key, n FROM accepted) accepted
      WHERE t.key = accepted.key AND t.key = ANY ($1)
      RETURNING accepted.n::int, ${recordColumns('true')}, t.input,
        ${msSince('t.started_at')} AS "spentMs", ${msSince('coalesce(t.changed_at, t.status_at)')} AS "waitedMs"
    )`,
    result: 'SELECT * FROM claimed',
  }),
};
