import type { Statement } from '../database/database.js';
import { claimFor, IS_ACTIVE, IS_WAITING, isOrphan, msSince, queueingForLocks, writeUnlocked } from './fragments.js';
import { putWebhooks, WEBHOOKS_ARE_FREE } from './put-webhooks.sql.js';
import { ofAgents } from './scope.sql.js';

export const SWEEP_PAGE = 5000;

/** Webhook `w` has yet to deliver its task's final state, and has not given up. */
export const IS_OPEN = 'NOT w.finished AND w.stopped_seq IS NULL';

/** Webhook `w` is behind task `t`, no living process has it, and it is not waiting to retry. */
const SHOULD_MOVE = `
      w.delivered_seq < t.seq
      AND (w.process_id IS NULL OR ${isOrphan('w')})
      AND (w.due_at IS NULL OR w.due_at <= now())
      AND (w.stopped_seq IS NULL OR (w.stopped_seq < t.seq AND NOT t.${IS_ACTIVE}))`;

/** Stores webhooks, and marks their tasks so that every later event is logged. A task takes no more than $4. */
export const addWebhooks: Statement = {
  name: 'a2a_add_webhooks',
  text: writeUnlocked({
    items: 'unnest($1::uuid[], $2::text[], $3::text[]) WITH ORDINALITY AS given (key, id, webhook, n)',
    condition: 'true',
    alsoFree: WEBHOOKS_ARE_FREE,
    writes: `
    fitting AS (
      SELECT * FROM (
        SELECT *, count(*) FILTER (WHERE id <> ALL (ids)) OVER (PARTITION BY key ORDER BY n) AS added
        FROM (SELECT *, ARRAY(SELECT w.id FROM a2a.webhook w WHERE w.task_key = accepted.key) AS ids FROM accepted) known
      ) counted
      WHERE id = ANY (ids) OR cardinality(ids) + added <= $4::int
    ),
    marked AS (
      UPDATE a2a.task t SET pushed = true FROM fitting WHERE t.key = fitting.key AND t.key = ANY ($1) AND NOT t.pushed
    ),
    ${putWebhooks('fitting')}`,
    result: 'SELECT n::int FROM fitting',
  }),
};

export const addWebhooksQueueing = queueingForLocks(addWebhooks);

/** Gives process $2 those webhooks of some tasks that should be moving, if their agent is one of $3. */
export const claimWebhooks: Statement = {
  name: 'a2a_claim_webhooks',
  text: `
    UPDATE a2a.webhook claimed SET ${claimFor('$2')}, stopped_seq = NULL
    WHERE claimed.key = ANY (ARRAY(
      SELECT w.key
      FROM a2a.webhook w, LATERAL (SELECT seq, state, agent FROM a2a.task WHERE key = w.task_key LIMIT 1) t
      WHERE w.task_key = ANY ($1::uuid[]) AND ${ofAgents('$3')} AND ${SHOULD_MOVE}
      FOR NO KEY UPDATE OF w SKIP LOCKED
    ))
    RETURNING
      key, task_key AS "taskKey", id, dialect, url, issuer, secrets, epoch, delivered_seq AS "deliveredSeq",
      pending_seq AS "pendingSeq", unsent, attempts, created_at AS "createdAt",
      coalesce(${msSince('failing_since')}, 0) AS "failingForMs"`,
};

/** Stores cursors for the processes that hold them. */
export const saveCursors: Statement = {
  name: 'a2a_save_cursors',
  text: writeUnlocked({
    table: 'a2a.webhook',
    items: `unnest(
        $1::uuid[], $2::uuid[], $3::int[], $4::int[], $5::int[], $6::text[], $7::int[], $8::text[], $9::float8[],
        $10::boolean[], $11::text[]
      ) WITH ORDINALITY AS given (
        key, task_key, epoch, delivered_seq, pending_seq, unsent, attempts, error, delay_ms, keep, stop, n
      )`,
    condition: 't.epoch = item.epoch AND t.process_id IS NOT NULL',
    writes: `
    saved AS (
      UPDATE a2a.webhook w SET
        delivered_seq = c.delivered_seq,
        pending_seq   = c.pending_seq,
        unsent        = c.unsent,
        attempts      = c.attempts,
        error         = CASE WHEN c.attempts > 0 THEN coalesce(c.error, w.error) END,
        failing_since = CASE WHEN c.attempts > 0 THEN coalesce(w.failing_since, now()) END,
        due_at        = now() + c.delay_ms * interval '1 millisecond',
        process_id    = CASE WHEN c.keep THEN w.process_id END,
        stopped_seq   = CASE c.stop WHEN 'gone' THEN 2147483647 WHEN 'given-up' THEN t.seq END,
        finished      = c.delivered_seq >= t.seq AND NOT (t.${IS_ACTIVE} OR t.${IS_WAITING})
      FROM accepted c, LATERAL (SELECT seq, state FROM a2a.task WHERE key = c.task_key LIMIT 1) t
      WHERE w.key = c.key AND w.key = ANY ($1)
      RETURNING c.n::int, w.finished
    )`,
    result: 'SELECT * FROM saved',
  }),
};

/** Of a page of the open webhooks after key $1: those of agents $3 that should be moving, those of process $2, and the last. */
export const sweepWebhooks: Statement = {
  name: 'a2a_sweep_webhooks',
  text: `
    SELECT * FROM (
      SELECT
        w.key, w.task_key AS "taskKey", w.epoch, w.process_id = $2 AS "isOwn",
        ${ofAgents('$3')} AND ${SHOULD_MOVE} AS "shouldMove",
        row_number() OVER (ORDER BY w.key) = ${SWEEP_PAGE} AS "endsPage"
      FROM (SELECT * FROM a2a.webhook w WHERE ${IS_OPEN} AND w.key > $1 ORDER BY w.key LIMIT ${SWEEP_PAGE}) w,
        LATERAL (SELECT seq, state, agent FROM a2a.task WHERE key = w.task_key LIMIT 1) t
    ) page
    WHERE "isOwn" OR "shouldMove" OR "endsPage"`,
};
