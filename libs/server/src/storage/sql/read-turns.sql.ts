import type { Statement } from '../database/database.js';
import { sizeOf } from './fragments.js';

/** Gives the columns of `turns` only if they come to no more than `allowance` in all. */
const within = (allowance: string, turns: string, ...columns: string[]): string => `
    SELECT turn, first_seq AS "firstSeq", ended_at AS "endedAt", size,
      ${columns.map((column) => `CASE WHEN size <= ${allowance} THEN ${column} END AS ${column}`).join(', ')}
    FROM (SELECT *, (sum(${sizeOf(...columns)}) OVER ())::float8 AS size FROM (${turns}) turns) sized
    ORDER BY turn`;

/** The messages of turns $2 up to $3, and if $4 says so the artifacts of every turn up to $3. */
export const readTurns: Statement = {
  name: 'a2a_read_turns',
  text: within(
    '$5',
    `SELECT turn, first_seq, ended_at, message, reply, CASE WHEN $4 THEN artifacts END AS artifacts
    FROM a2a.turn WHERE task_key = $1 AND turn >= $2 AND turn < $3
    UNION ALL
    SELECT turn, first_seq, ended_at, NULL, NULL, artifacts
    FROM a2a.turn WHERE $4 AND task_key = $1 AND turn < least($2, $3) AND artifacts IS NOT NULL`,
    'message',
    'reply',
    'artifacts',
  ),
};

const ONE_TURN = 'SELECT * FROM a2a.turn WHERE task_key = $1 AND turn = $2';

export const readTurn: Statement = {
  name: 'a2a_read_turn',
  text: within('$3', ONE_TURN, 'message', 'reply', 'artifacts'),
};

export const readTurnRequest: Statement = {
  name: 'a2a_read_turn_request',
  text: within('$3', ONE_TURN, 'request', 'message'),
};

export const findTurnByDigest: Statement = {
  name: 'a2a_find_turn_by_digest',
  text: 'SELECT turn FROM a2a.turn WHERE task_key = $1 AND digest = $2',
};
