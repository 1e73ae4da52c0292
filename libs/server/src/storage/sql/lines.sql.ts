import type { Statement } from '../database/database.js';
import { CLAIM_SIZE, HEAD, IS_ACTIVE, millis, UNLESS_LOCKED } from './fragments.js';
import { SWEEP_PAGE } from './sweep.sql.js';
import { ofAgents } from './scope.sql.js';

/** The condition of the index `task_in_line`, and its columns. As they are written, no other index fits them. */
const IS_IN_LINE = `CASE WHEN t.process_id IS NULL AND t.due_at IS NULL THEN t.${IS_ACTIVE} END`;
const [AGENT, SKILL, OWNER] = ['agent', 'skill', 'owner'].map((column) => `t.${column} COLLATE "C"`);

const linesOf = (agent: string, skill: string): string =>
  `FROM a2a.task t WHERE ${IS_IN_LINE} AND ${AGENT} = ${agent} AND ${SKILL} = ${skill}`;

/** Without the CASE, the planner may expect the filter to leave nothing, and so read and sort a whole line. */
const filtered = (filter: string): string =>
  `${linesOf('item.agent', 'item.skill')} AND CASE WHEN t.key <> ALL ($5::uuid[]) THEN ${filter} END`;

const UNCLAIMED = filtered('t.key IS NOT NULL');
const QUEUE = "t.agent || ' ' || t.skill";
const LINE = `${QUEUE} || ' ' || t.owner`;
const WANTED = filtered(`t.key <> ALL ($6::uuid[]) AND ${LINE} <> ALL ($7::text[]) AND t.takeovers <= $8::int`);

const firstOwner = (tasks: string): string => `(SELECT ${OWNER} ${tasks} ORDER BY 1 LIMIT 1)`;
const ownerAfter = (owner: string): string =>
  `coalesce(${firstOwner(`${WANTED} AND ${OWNER} > ${owner}`)}, ${firstOwner(WANTED)})`;

/**
 * For each skill, about `count` tasks from the fronts of the lines of the owners who come after `after`. It steps from
 * owner to owner in the index, so the length of a line costs nothing. A skill with none gives one row with no key.
 */
export const findNext: Statement = {
  name: 'a2a_find_next',
  text: `
    SELECT item.n::int, front.*, front.key IS NULL AND ${firstOwner(UNCLAIMED)} IS NOT NULL AS "hasOthers"
    FROM unnest($1::text[], $2::text[], $3::text[], $4::int[]) WITH ORDINALITY AS item (agent, skill, after, count, n)
    LEFT JOIN LATERAL (
      WITH RECURSIVE walk (owner) AS (
        SELECT ${ownerAfter('item.after')}
        UNION
        SELECT ${ownerAfter('walk.owner')} FROM walk WHERE walk.owner IS NOT NULL
      )
      SELECT task.*
      FROM (SELECT owner, count(*) OVER () AS owners FROM (SELECT owner FROM walk LIMIT item.count) walked) line,
        LATERAL (
          SELECT t.key, t.epoch, t.owner, t.takeovers, ${QUEUE} AS queue, ${LINE} AS line,
            extract(epoch FROM t.queued_at)::float8 AS place,
            ${CLAIM_SIZE}::float8 AS size
          ${WANTED} AND ${OWNER} = line.owner
          ORDER BY t.queued_at LIMIT (item.count + line.owners - 1) / line.owners
        ) task
    ) front ON true`,
};

const JOIN_LINE = 'UPDATE a2a.task t SET due_at = NULL, queued_at = now()';

/** Ends the pauses of tasks whose delayed jobs have come. */
export const joinLines: Statement = {
  name: 'a2a_join_lines',
  text: `
    ${JOIN_LINE} WHERE t.key = ANY (ARRAY(
      SELECT (
        SELECT key FROM a2a.task t
        WHERE t.key = item.key AND t.epoch = item.epoch AND t.due_at IS NOT NULL AND t.${IS_ACTIVE} ${UNLESS_LOCKED}
      ) FROM unnest($1::uuid[], $2::int[]) AS item (key, epoch)
    ))`,
};

/** Ends the pauses whose delayed jobs are more than $2 milliseconds late. */
export const joinLinesOverdue: Statement = {
  name: 'a2a_join_lines_overdue',
  text: `
    ${JOIN_LINE} WHERE t.key = ANY (ARRAY(
      SELECT key FROM a2a.task t WHERE due_at < now() - ${millis('$2')} AND ${IS_ACTIVE} AND ${ofAgents('$1')}
      ORDER BY due_at LIMIT ${SWEEP_PAGE} ${UNLESS_LOCKED}
    ))
    RETURNING ${HEAD}`,
};

const skillAfter = (agent: string, skill: string): string =>
  `(SELECT ${SKILL} FROM a2a.task t WHERE ${IS_IN_LINE} AND ${AGENT} = ${agent} AND ${SKILL} > ${skill} ORDER BY 1 LIMIT 1)`;

/** The skills of agents $1 that have tasks in line, whether or not this process has them. */
export const findBusySkills: Statement = {
  name: 'a2a_find_busy_skills',
  text: `
    WITH RECURSIVE walk (agent, skill) AS (
      SELECT own.id, ${skillAfter('own.id', "''")} FROM unnest($1::text[]) AS own (id)
      UNION ALL
      SELECT agent, ${skillAfter('walk.agent', 'walk.skill')} FROM walk WHERE skill IS NOT NULL
    )
    SELECT agent, skill FROM walk WHERE skill IS NOT NULL`,
};

/**
 * How many tasks of a skill have been in line for more than $3 milliseconds, and the database's time. The order
 * makes the planner read the index.
 */
export const countInLine: Statement = {
  name: 'a2a_count_in_line',
  text: `
    SELECT count(*)::int, now() AS at
    FROM (SELECT t.queued_at ${linesOf('$1', '$2')} ORDER BY ${OWNER}) tasks
    WHERE queued_at IS NULL OR queued_at < now() - ${millis('$3')}`,
};
