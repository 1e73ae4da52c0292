import type { Statement } from '../../database/database.js';
import { IS_ACTIVE, IS_WAITING, lockedInKeyOrder } from '../../store/sql/fragments.js';

export const SWEEP_PAGE = 5000;

/** Webhook `w` has yet to deliver its task's final state, and has not given up. */
export const IS_OPEN = 'NOT w.finished AND w.stopped_seq IS NULL';

/** Webhook `w` is behind task `t`, no living process has it, and it is not waiting to retry. */
const SHOULD_MOVE = `
      w.delivered_seq < t.seq
      AND (w.process_id IS NULL OR w.process_id NOT IN (SELECT id FROM a2a.process))
      AND (w.due_at IS NULL OR w.due_at <= now())
      AND (w.stopped_seq IS NULL OR (w.stopped_seq < t.seq AND NOT t.${IS_ACTIVE}))`;

/**
 * Adds webhooks, held by process $9 if there is one, and marks their tasks so that every later event is logged. It
 * leaves out one whose id is taken, or whose task has $8 already.
 */
export const addWebhooks: Statement = {
  name: 'a2a_add_webhooks',
  text: `
    WITH unmarked AS (${lockedInKeyOrder('unnest($2::uuid[]) AS given (key)', 'NOT t.pushed')}
    ),
    marked AS (
      UPDATE a2a.task t SET pushed = true FROM unmarked WHERE t.key = unmarked.key AND t.key = ANY ($2)
    )
    INSERT INTO a2a.webhook (key, task_key, id, dialect, url, issuer, secrets, process_id)
    SELECT key, task_key, id, dialect, url, issuer, secrets, $9::int
    FROM (
      SELECT *, row_number() OVER (PARTITION BY task_key) AS place
      FROM unnest($1::uuid[], $2::uuid[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[])
        AS given (key, task_key, id, dialect, url, issuer, secrets)
    ) item
    WHERE place + (SELECT count(*) FROM a2a.webhook w WHERE w.task_key = item.task_key) <= $8::int
    ORDER BY task_key, id
    ON CONFLICT DO NOTHING
    RETURNING key`,
};

/** Gives process $2 those webhooks of some tasks that should be moving. */
export const claimWebhooks: Statement = {
  name: 'a2a_claim_webhooks',
  text: `
    UPDATE a2a.webhook claimed SET epoch = epoch + 1, process_id = $2, due_at = NULL, stopped_seq = NULL
    WHERE claimed.key = ANY (ARRAY(
      SELECT w.key
      FROM a2a.webhook w, LATERAL (SELECT seq, state FROM a2a.task WHERE key = w.task_key LIMIT 1) t
      WHERE w.task_key = ANY ($1::uuid[]) AND ${SHOULD_MOVE}
      FOR NO KEY UPDATE OF w SKIP LOCKED
    ))
    RETURNING
      key, task_key AS "taskKey", id, dialect, url, issuer, secrets, epoch, delivered_seq AS "deliveredSeq",
      pending_seq AS "pendingSeq", unsent, attempts, created_at AS "createdAt",
      coalesce(extract(epoch FROM now() - failing_since) * 1000, 0)::float8 AS "failingForMs"`,
};

/** Stores cursors for the processes that hold them. */
export const saveCursors: Statement = {
  name: 'a2a_save_cursors',
  text: `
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
    FROM unnest(
      $1::uuid[], $2::uuid[], $3::int[], $4::int[], $5::int[], $6::text[], $7::int[], $8::text[], $9::float8[],
      $10::boolean[], $11::text[]
    ) WITH ORDINALITY AS c (
      key, task_key, epoch, delivered_seq, pending_seq, unsent, attempts, error, delay_ms, keep, stop, n
    ),
      LATERAL (SELECT seq, state FROM a2a.task WHERE key = c.task_key LIMIT 1) t
    WHERE w.key = c.key AND w.key = ANY ($1) AND w.epoch = c.epoch AND w.process_id IS NOT NULL
    RETURNING c.n::int, w.finished`,
};

/** Of a page of the open webhooks after key $1: those that should be moving, those of process $2, and the last. */
export const sweepWebhooks: Statement = {
  name: 'a2a_sweep_webhooks',
  text: `
    SELECT * FROM (
      SELECT
        w.key, w.task_key AS "taskKey", w.epoch, w.process_id = $2 AS "isOwn", ${SHOULD_MOVE} AS "shouldMove",
        row_number() OVER (ORDER BY w.key) = ${SWEEP_PAGE} AS "endsPage"
      FROM (SELECT * FROM a2a.webhook w WHERE ${IS_OPEN} AND w.key > $1 ORDER BY w.key LIMIT ${SWEEP_PAGE}) w,
        LATERAL (SELECT seq, state FROM a2a.task WHERE key = w.task_key LIMIT 1) t
    ) page
    WHERE "isOwn" OR "shouldMove" OR "endsPage"`,
};

export const COUNT_FAILING = `
  SELECT count(*) FILTER (WHERE stopped_seq IS NULL)::int AS retrying, count(stopped_seq)::int AS failed
  FROM a2a.webhook WHERE failing_since IS NOT NULL`;
