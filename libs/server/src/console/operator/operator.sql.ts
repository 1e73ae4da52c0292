import { ofAgents } from '../../storage/sql/scope.sql.js';

/** Anything longer is left in the database, so that a page which polls stays cheap. */
const PREVIEW_BYTES = 8192;
const LATEST_ROWS = 500;

const preview = (column: string): string => `CASE WHEN octet_length(${column}) <= ${PREVIEW_BYTES} THEN ${column} END`;

const SUMMARY = `
  t.key, coalesce(t.chosen_id, t.key::text) AS id, t.context_id AS "contextId", t.agent, t.skill, t.owner, t.state,
  t.created_at AS "createdAt", t.status_at AS "changedAt",
  CASE
    WHEN t.turn = 1 THEN ${preview('t.message')}
    ELSE (SELECT ${preview('message')} FROM a2a.turn WHERE task_key = t.key AND turn = 1)
  END AS opening`;

export const READ_SUMMARIES = `SELECT ${SUMMARY} FROM a2a.task t WHERE t.key = ANY ($1::uuid[]) ORDER BY array_position($1, t.key)`;

/** $1 is an id as a key, if it has that form, and $2 the same as one that a caller chose. */
export const FIND_BY_ID = `SELECT key FROM a2a.task t WHERE (key = $1 OR chosen_id = $2) AND ${ofAgents('$3')} LIMIT 50`;

export const READ_TASK = `
  SELECT ${SUMMARY}, t.dialect, t.durable, t.seq, t.turn, t.attempt, p.name AS process,
    (SELECT count(*)::int FROM a2a.step WHERE task_key = t.key) AS "stepCount"
  FROM a2a.task t LEFT JOIN a2a.process p ON p.id = t.process_id
  WHERE t.key = $1 AND ${ofAgents('$2')}`;

export const READ_LATEST_STEPS = `
  SELECT at, turn, name, ${preview('outcome')} AS outcome
  FROM a2a.step WHERE task_key = $1 ORDER BY at DESC, name DESC LIMIT ${LATEST_ROWS}`;

export const READ_LATEST_INCIDENTS = `
  SELECT at, turn, kind, detail FROM a2a.incident WHERE task_key = $1 ORDER BY epoch DESC LIMIT ${LATEST_ROWS}`;

/** Those that serve any of the agents $1. One of 0.1.0 does not say which it serves. */
export const READ_PROCESSES = `
  SELECT id, name, role, started_at AS "startedAt", seen_at AS "seenAt",
    (SELECT count(*)::int FROM a2a.task WHERE process_id = p.id) AS running
  FROM a2a.process p WHERE agents IS NULL OR agents && $1::text[] ORDER BY id`;
