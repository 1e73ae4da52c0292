import type { Statement } from '../database/database.js';
import { HEAD, RECORD } from './fragments.js';

export const readHeads: Statement = {
  name: 'a2a_read_heads',
  text: `SELECT ${HEAD} FROM a2a.task t WHERE t.key = ANY ($1::uuid[])`,
};

export const readRecords: Statement = {
  name: 'a2a_read_records',
  text: `SELECT ${RECORD} FROM a2a.task t WHERE t.key = ANY ($1::uuid[])`,
};

export const readHeadsByChosenId: Statement = {
  name: 'a2a_read_heads_by_chosen_id',
  text: `SELECT ${HEAD} FROM a2a.task t WHERE t.chosen_id = $1 AND t.agent = $2 LIMIT 2`,
};

export const readRequests: Statement = {
  name: 'a2a_read_requests',
  text: `SELECT ${HEAD}, t.request FROM a2a.task t WHERE t.key = ANY ($1::uuid[])`,
};

export const readInputs: Statement = {
  name: 'a2a_read_inputs',
  text: 'SELECT key, input FROM a2a.task WHERE key = ANY ($1::uuid[])',
};
