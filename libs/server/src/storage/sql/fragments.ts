import type { Statement } from '../database/database.js';
import { FIRST_ALLOWANCE } from '../memory/read-within.js';

export const CHANNEL = 'a2a_task';

export const IS_ACTIVE = "state IN ('TASK_STATE_SUBMITTED', 'TASK_STATE_WORKING')";
export const IS_WAITING = "state IN ('TASK_STATE_INPUT_REQUIRED', 'TASK_STATE_AUTH_REQUIRED')";

export const millis = (count: string | number): string => `${count}::float8 * interval '1 millisecond'`;

/** The end of a line, for the item at position `n` of a batch. */
export const lastInLine = (n: string): string => `now() + ${n} * interval '1 microsecond'`;

/** Tells the other processes that a task changed. */
export const notify = (process: string, key: string): string =>
  `pg_notify('${CHANNEL}', ${process}::int || ' ' || ${key})`;

/** Adds a process to those that watch task `t`. */
export const watchedAlsoBy = (process: string): string =>
  `CASE WHEN t.watched_by <> ${process} THEN 0 ELSE coalesce(t.watched_by, ${process}) END`;

/** For a search whose finds are all settled before the next. One that is locked is left for a later round. */
export const UNLESS_LOCKED = 'FOR NO KEY UPDATE OF t SKIP LOCKED';

interface RowWrite {
  /** Rows that have the `key` of the row to write to, and their position `n`. */
  items: string;
  table?: string;
  /** What row `t` must meet for its `item` to count. */
  condition: string;
  /** Whether the other rows that an `item` writes to are free. It must lock them without waiting. */
  alsoFree?: string;
  /** Common table expressions. They find the items that count in `accepted`, with their rows locked. */
  writes: string;
  /** A query of the items that were written, each with its `n`. */
  result: string;
}

const SKIP_LOCKED = 'FOR NO KEY UPDATE SKIP LOCKED /* the row */';

/**
 * A statement that many items share, and that waits for no row: one that somebody has locked would hold up the others.
 * Its item is left out, and its position is returned as `locked`.
 */
export function writeUnlocked({
  items,
  table = 'a2a.task',
  condition,
  alsoFree = 'true',
  writes,
  result,
}: RowWrite): string {
  const row = `FROM ${table} t WHERE t.key = item.key AND ${condition}`;
  return `
    WITH judged AS MATERIALIZED (
      SELECT item.*, coalesce((SELECT ${alsoFree} ${row} ${SKIP_LOCKED}), (SELECT false ${row})) AS is_free
      FROM (SELECT * FROM ${items}) item
    ),
    accepted AS NOT MATERIALIZED (SELECT * FROM judged WHERE is_free),
    ${writes}
    SELECT result.*, skipped.n::int AS locked
    FROM (${result}) result FULL JOIN (SELECT n FROM judged WHERE NOT is_free) skipped ON false`;
}

/** The same statement, but it queues briefly for each row, and fails if that is not enough. */
export function queueingForLocks({ name, text }: Statement): Statement {
  const queueing = "AND set_config('lock_timeout', '500ms', true) IS NOT NULL FOR NO KEY UPDATE";
  return { name: `${name}_queueing`, text: text.replace(SKIP_LOCKED, queueing) };
}

/** The time since `since` by the database's clock, which is the only one that can be compared with it. */
export const msSince = (since: string): string => `(extract(epoch FROM now() - ${since}) * 1000)::float8`;

/** A moment as a number, with all of its microseconds. */
export const stampOf = (moment: string): string => `date_part('epoch', ${moment})`;

/** The columns of task `t` that say whose it is and where it stands. */
export const HEAD = `
    t.key, t.chosen_id AS "chosenId", t.agent, t.owner, t.context_id AS "contextId", t.skill, t.dialect, t.durable,
    t.state, t.seq, t.epoch, t.turn, t.takeovers`;

/** The size of some columns, for which Postgres need not read them. */
export const sizeOf = (...columns: string[]): string =>
  `(${columns.map((column) => `coalesce(octet_length(${column}), 0)`).join(' + ')})`;

/** The size of what `recordColumns` gives of task `t`, without its artifacts and its log. */
export const RECORD_SIZE = sizeOf(
  ...['status_message', 'request', 'message', 'reply', 'question', 'metadata', 'memory'].map((name) => `t.${name}`),
);

const UNFOLDED_LOG = 'FROM a2a.event e WHERE e.task_key = t.key AND e.last_seq > t.folded_seq';

/** The size of the part of its log that task `t` has not folded yet. */
export const UNFOLDED_SIZE = `CASE WHEN t.folded_seq < t.seq THEN (SELECT coalesce(sum(${sizeOf('e.changes')}), 0) ${UNFOLDED_LOG}) ELSE 0 END`;

/** The size of all that a run reads of task `t` before it begins. */
export const CLAIM_SIZE = `(${RECORD_SIZE} + ${sizeOf('t.artifacts', 't.input')} + ${UNFOLDED_SIZE})`;

/**
 * All that is needed to show or to run task `t`. Its content is left out unless `isWhole`. What it has not folded yet
 * comes with its artifacts if that is little, and otherwise has to be read from the log.
 */
export const recordColumns = (isWhole: string, withArtifacts = 'true'): string => `${HEAD},
    t.turn_seq AS "turnSeq", t.folded_seq AS "foldedSeq", t.attempt, t.digest,
    t.input_bytes AS "inputBytes", t.output_bytes AS "outputBytes",
    t.status_at AS "statusAt", t.due_at < now() AS "isOverdue", ${isWhole} AS "isWhole",
    CASE WHEN ${isWhole} THEN t.status_message END AS "statusMessage",
    ${['request', 'message', 'reply', 'question', 'metadata', 'memory']
      .map((name) => `CASE WHEN ${isWhole} THEN t.${name} END AS ${name}`)
      .join(', ')},
    CASE WHEN ${isWhole} AND ${withArtifacts} THEN t.artifacts END AS artifacts,
    CASE WHEN ${isWhole} AND ${withArtifacts} AND t.folded_seq < t.seq AND ${UNFOLDED_SIZE} <= ${FIRST_ALLOWANCE} THEN (
      SELECT '[' || string_agg(e.changes, ',' ORDER BY e.last_seq) || ']' ${UNFOLDED_LOG}
    ) END AS unfolded`;

/** Claims a task or a webhook for a process. The new epoch shuts out whoever had it before. */
export const claimFor = (process: string): string => `epoch = epoch + 1, process_id = ${process}, due_at = NULL`;

/** The task or webhook `row` is claimed by a process that has died. */
export const isOrphan = (row: string): string =>
  `(${row}.process_id IS NOT NULL AND ${row}.process_id NOT IN (SELECT id FROM a2a.process))`;
