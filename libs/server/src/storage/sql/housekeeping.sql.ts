import { HEAD, IS_ACTIVE, IS_WAITING, notify, UNLESS_LOCKED } from './fragments.js';
import { CHANGED_AT, ofAgents } from './scope.sql.js';
import { IS_OPEN } from './webhooks.sql.js';

export const PAGE = 2000;

const OLDER_THAN_$1 = "< now() - $1::float8 * interval '1 millisecond'";
const IS_OWN = ofAgents('$2');

/** The first half follows from the second, and lets an index find the rows. */
const UNCHANGED_FOR_$1 = `t.status_at ${OLDER_THAN_$1} AND ${CHANGED_AT} ${OLDER_THAN_$1}`;

/**
 * No webhook of task `t` is still to be told of the given event, as none is unless $3. One that has given
 * up can start from the whole Task.
 */
const pushedUpTo = (seq: string): string => `NOT ($3::boolean AND t.pushed AND EXISTS (
        SELECT FROM a2a.webhook w WHERE w.task_key = t.key AND w.delivered_seq < ${seq} AND ${IS_OPEN} OFFSET 0
      ))`;

export const DELETE_ENDED = `
  WITH deleted AS (
    DELETE FROM a2a.task WHERE key = ANY (ARRAY(
      SELECT key FROM a2a.task t
      WHERE ${UNCHANGED_FOR_$1} AND ${IS_OWN} AND NOT (${IS_ACTIVE} OR ${IS_WAITING}) AND ${pushedUpTo('t.seq')}
      ORDER BY status_at LIMIT ${PAGE} FOR UPDATE SKIP LOCKED
    ))
    RETURNING 1
  )
  SELECT * FROM deleted`;

export const FIND_ABANDONED = `
  SELECT ${HEAD} FROM a2a.task t
  WHERE t.${IS_WAITING} AND t.process_id IS NULL AND t.due_at IS NULL AND ${UNCHANGED_FOR_$1} AND ${IS_OWN}
  LIMIT ${PAGE} ${UNLESS_LOCKED}`;

/** Tasks that were ended from outside their runs, so that their last turn is still only in the log. */
export const FIND_UNFOLDED = `
  SELECT DISTINCT t.key, t.owner
  FROM a2a.event e JOIN a2a.task t ON t.key = e.task_key
  WHERE e.at ${OLDER_THAN_$1} AND e.last_seq > t.folded_seq AND NOT t.${IS_ACTIVE} AND ${IS_OWN}
  LIMIT ${PAGE}`;

export const STORE_FOLD = `
  UPDATE a2a.task SET artifacts = $3, folded_seq = seq
  WHERE key = (SELECT key FROM a2a.task t WHERE key = $1 AND seq = $2 ${UNLESS_LOCKED})`;

export const DELETE_FOLDED_EVENTS = `
  WITH deleted AS (
    DELETE FROM a2a.event WHERE ctid = ANY (ARRAY(
      SELECT e.ctid
      FROM a2a.event e JOIN a2a.task t ON t.key = e.task_key
      WHERE e.at ${OLDER_THAN_$1} AND e.last_seq <= t.folded_seq AND ${IS_OWN} AND ${pushedUpTo('e.last_seq')}
      ORDER BY e.at LIMIT ${PAGE} FOR UPDATE OF e SKIP LOCKED
    ))
    RETURNING 1
  )
  SELECT * FROM deleted`;

/** BullMQ trims a queue's events on Postgres only by chance, which under a regular load may never come. */
export const DELETE_QUEUE_EVENTS = `
  WITH deleted AS (
    DELETE FROM bullmq.event WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM bullmq.event
      WHERE starts_with(queue, $2) AND created_at_ms < extract(epoch FROM now()) * 1000 - $1::float8
      LIMIT ${PAGE} FOR UPDATE SKIP LOCKED
    ))
    RETURNING 1
  )
  SELECT * FROM deleted`;

/** The notification stops the tasks' runs and streams, in every process. */
export const DELETE_OWNED = `
  WITH deleted AS (
    DELETE FROM a2a.task WHERE key = ANY (ARRAY(
      SELECT key FROM a2a.task
      WHERE key = ANY (ARRAY(SELECT key FROM a2a.task t WHERE owner = $1 AND ${IS_OWN} LIMIT ${PAGE}))
      ORDER BY key FOR UPDATE
    ))
    RETURNING key, state
  )
  SELECT CASE WHEN ${IS_ACTIVE} OR ${IS_WAITING} THEN ${notify('0', 'key')} END FROM deleted`;
