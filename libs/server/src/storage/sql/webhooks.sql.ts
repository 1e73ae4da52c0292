import type { Statement } from '../database/database.js';
import {
  claimFor,
  IS_ACTIVE,
  IS_WAITING,
  isOrphan,
  millis,
  msSince,
  queueingForLocks,
  sizeOf,
  writeUnlocked,
} from './fragments.js';
import { putWebhooks, WEBHOOKS_ARE_FREE } from './put-webhooks.sql.js';
import { ofAgents } from './scope.sql.js';

export const SWEEP_PAGE = 5000;

/** Webhook `w` has yet to deliver its task's final state, and has not given up. */
export const IS_OPEN = 'NOT w.finished AND w.stopped_seq IS NULL';

/** It has no row between a crash of the database and the next heartbeat. */
const ERA = '(SELECT id, began_at FROM a2a.era WHERE is_current) era';

/** Webhook `w` is still with the claim in `item`. A claim ends with its era, as its epoch may be given again. */
const isHeld = (w: string): string =>
  `${w}.epoch = item.epoch AND ${w}.process_id IS NOT NULL AND ${w}.era = item.era AND item.era = (SELECT id FROM ${ERA})`;

const TASK = 'LATERAL (SELECT seq, state, agent, owner FROM a2a.task WHERE key = w.task_key LIMIT 1) t';

/** The owner of task `t`, and the origin of webhook `w`. */
const LANE = "t.owner || ' ' || substring(w.url FROM '^[^/]*/*[^/?#]*')";

/**
 * Webhook `w` is behind task `t` or may be ahead of it, no living process has it, and it is not waiting to retry. One
 * from an earlier era waits $4, the time limit of an attempt, since a claim that was lost may have one under way. So
 * does one whose lane or owner is among $5.
 */
const SHOULD_MOVE = `
      (w.delivered_seq < t.seq OR (w.era <> era.id AND NOT w.finished))
      AND (w.era = era.id OR w.created_at > era.began_at OR era.began_at < now() - ${millis('$4')})
      AND (w.process_id IS NULL OR ${isOrphan('w')})
      AND (w.due_at IS NULL OR w.due_at <= now())
      AND (w.stopped_seq IS NULL OR (w.stopped_seq < t.seq AND NOT t.${IS_ACTIVE}))
      AND (cardinality($5::text[]) = 0 OR (t.owner <> ALL ($5) AND ${LANE} <> ALL ($5)))`;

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

/**
 * Gives process $2 those webhooks of some tasks that should be moving, if their agent is one of $3. In a new era, one
 * starts again from the whole Task.
 */
export const claimWebhooks: Statement = {
  name: 'a2a_claim_webhooks',
  text: `
    WITH moving AS MATERIALIZED (
      SELECT w.key, t.owner, ${LANE} AS lane, era.id AS era
      FROM ${ERA}, a2a.webhook w, ${TASK}
      WHERE w.task_key = ANY ($1::uuid[]) AND ${ofAgents('$3')} AND ${SHOULD_MOVE}
      FOR NO KEY UPDATE OF w SKIP LOCKED
    )
    UPDATE a2a.webhook w SET
      ${claimFor('$2')}, stopped_seq = NULL, era = moving.era,
      takeovers     = greatest(takeovers, (process_id IS NOT NULL)::int),
      delivered_seq = CASE WHEN w.era = moving.era THEN delivered_seq ELSE 0 END,
      pending_seq   = CASE WHEN w.era = moving.era THEN pending_seq END,
      unsent        = CASE WHEN w.era = moving.era THEN unsent END
    FROM moving
    WHERE w.key = moving.key AND w.key = ANY (ARRAY(SELECT key FROM moving))
    RETURNING
      w.key, task_key AS "taskKey", id, dialect, url, issuer, secrets, owner, lane, w.era, epoch, takeovers,
      delivered_seq AS "deliveredSeq", pending_seq AS "pendingSeq", unsent IS NOT NULL AS "hasUnsent", attempts,
      created_at AS "createdAt", coalesce(${msSince('failing_since')}, 0) AS "failingForMs"`,
};

/** For the processes that hold them, the notifications that webhooks have stored, if those are no larger than $4. */
export const readUnsent: Statement = {
  name: 'a2a_read_unsent',
  text: `
    SELECT item.n::int, size, size <= $4 AS "isWhole", CASE WHEN size <= $4 THEN w.unsent END AS unsent
    FROM unnest($1::uuid[], $2::int[], $3::text[]) WITH ORDINALITY AS item (key, epoch, era, n),
      LATERAL (SELECT w.unsent, ${sizeOf('w.unsent')} AS size FROM a2a.webhook w WHERE w.key = item.key AND ${isHeld('w')} LIMIT 1) w`,
};

/** Stores cursors for the processes that hold them. Stored notifications stay, unwritten, while their range is pending. */
export const saveCursors: Statement = {
  name: 'a2a_save_cursors',
  text: writeUnlocked({
    table: 'a2a.webhook',
    items: `unnest(
        $1::uuid[], $2::uuid[], $3::int[], $4::int[], $5::int[], $6::text[], $7::int[], $8::text[], $9::float8[],
        $10::boolean[], $11::text[], $12::text[], $13::int[]
      ) WITH ORDINALITY AS given (
        key, task_key, epoch, delivered_seq, pending_seq, unsent, attempts, error, delay_ms, keep, stop, era, takeovers, n
      )`,
    condition: isHeld('t'),
    writes: `
    saved AS (
      UPDATE a2a.webhook w SET
        delivered_seq = c.delivered_seq,
        pending_seq   = c.pending_seq,
        unsent        = CASE WHEN c.pending_seq IS NOT NULL THEN coalesce(c.unsent, w.unsent) END,
        takeovers     = coalesce(c.takeovers, w.takeovers),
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
      FROM ${ERA},
        (SELECT * FROM a2a.webhook w WHERE ${IS_OPEN} AND w.key > $1 ORDER BY w.key LIMIT ${SWEEP_PAGE}) w,
        ${TASK}
    ) page
    WHERE "isOwn" OR "shouldMove" OR "endsPage"`,
};
