import type { Statement } from '../database/database.js';

/** The messages of turns $2 up to $3, and if $4 says so the artifacts of every turn up to $3. */
export const readTurns: Statement = {
  name: 'a2a_read_turns',
  text: `
    SELECT turn, first_seq AS "firstSeq", message, reply, CASE WHEN $4 THEN artifacts END AS artifacts
    FROM a2a.turn WHERE task_key = $1 AND turn >= $2 AND turn < $3
    UNION ALL
    SELECT turn, first_seq, NULL, NULL, artifacts
    FROM a2a.turn WHERE $4 AND task_key = $1 AND turn < least($2, $3) AND artifacts IS NOT NULL
    ORDER BY turn`,
};

export const readFirstTurn: Statement = {
  name: 'a2a_read_first_turn',
  text: 'SELECT request, message FROM a2a.turn WHERE task_key = $1 AND turn = 1',
};

export const findTurnByDigest: Statement = {
  name: 'a2a_find_turn_by_digest',
  text: 'SELECT turn FROM a2a.turn WHERE task_key = $1 AND digest = $2',
};
