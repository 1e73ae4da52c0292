export const CHANNEL = 'a2a_task';

export const IS_ACTIVE = "state IN ('TASK_STATE_SUBMITTED', 'TASK_STATE_WORKING')";
export const IS_WAITING = "state IN ('TASK_STATE_INPUT_REQUIRED', 'TASK_STATE_AUTH_REQUIRED')";

/** How long a queued task may go unclaimed before its job is taken to be lost. */
export const ENQUEUE_MARGIN = "interval '5 seconds'";

/** Tells the other processes that a task changed. */
export const notify = (process: string, key: string): string =>
  `pg_notify('${CHANNEL}', ${process}::int || ' ' || ${key})`;

/** Adds a process to those that watch task `t`. */
export const watchedAlsoBy = (process: string): string =>
  `CASE WHEN t.watched_by <> ${process} THEN 0 ELSE coalesce(t.watched_by, ${process}) END`;

/**
 * The rows of `items` whose task `t` meets a condition, with those tasks locked. Locks are taken in key order, or
 * batches in two processes would deadlock.
 */
export const lockedInKeyOrder = (items: string, condition: string): string => `
    SELECT item.*
    FROM (SELECT * FROM ${items} ORDER BY key) item,
      LATERAL (SELECT FROM a2a.task t WHERE t.key = item.key AND ${condition} FOR NO KEY UPDATE) locked`;

/** The columns of task `t` that say whose it is and where it stands. */
export const HEAD = `
    t.key, t.chosen_id AS "chosenId", t.agent, t.owner, t.context_id AS "contextId", t.skill, t.dialect, t.durable,
    t.state, t.seq, t.epoch, t.turn, t.takeovers`;

/** All that is needed to show or to run task `t`, with the part of its log that it has not folded yet. */
export const RECORD = `${HEAD},
    t.turn_seq AS "turnSeq", t.attempt, t.output_bytes AS "outputBytes", t.digest,
    t.status_at AS "statusAt", t.started_at AS "startedAt", t.due_at AS "dueAt",
    t.status_message AS "statusMessage", t.request, t.message, t.artifacts, t.reply, t.question, t.metadata, t.memory,
    CASE WHEN t.folded_seq < t.seq THEN (
      SELECT '[' || string_agg(e.changes, ',' ORDER BY e.last_seq) || ']'
      FROM a2a.event e
      WHERE e.task_key = t.key AND e.last_seq > t.folded_seq
    ) END AS unfolded`;
