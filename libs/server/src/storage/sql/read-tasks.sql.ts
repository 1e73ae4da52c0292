import type { Statement } from '../database/database.js';
import { FIRST_ALLOWANCE } from '../memory/read-within.js';
import { HEAD, RECORD_SIZE, recordColumns, sizeOf } from './fragments.js';

export const readHeads: Statement = {
  name: 'a2a_read_heads',
  text: `SELECT ${HEAD} FROM a2a.task t WHERE t.key = ANY ($1::uuid[])`,
};

/** With their content if it is no larger than $2, and in that their artifacts if $3 says so. */
export const readRecords: Statement = {
  name: 'a2a_read_records',
  text: `
    SELECT size, ${recordColumns('size <= $2', '$3')}
    FROM a2a.task t,
      LATERAL (SELECT ${RECORD_SIZE} + CASE WHEN $3 THEN ${sizeOf('t.artifacts')} ELSE 0 END AS size OFFSET 0) sized
    WHERE t.key = ANY ($1::uuid[])`,
};

export const readHeadsByChosenId: Statement = {
  name: 'a2a_read_heads_by_chosen_id',
  text: `SELECT ${HEAD} FROM a2a.task t WHERE t.chosen_id = $1 AND t.agent = $2 LIMIT 2`,
};

export const readSmallRequests: Statement = {
  name: 'a2a_read_small_requests',
  text: `
    SELECT ${HEAD}, CASE WHEN ${sizeOf('t.request')} <= ${FIRST_ALLOWANCE} THEN t.request END AS request
    FROM a2a.task t WHERE t.key = ANY ($1::uuid[])`,
};

export const readInputs: Statement = {
  name: 'a2a_read_inputs',
  text: `
    SELECT key, size, size <= $2 AS "isWhole", CASE WHEN size <= $2 THEN input END AS input
    FROM a2a.task, LATERAL (SELECT ${sizeOf('input')} AS size) sized
    WHERE key = ANY ($1::uuid[])`,
};
