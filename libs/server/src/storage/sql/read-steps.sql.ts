import type { Statement } from '../database/database.js';
import { sizeOf } from './fragments.js';

export const readSteps: Statement = {
  name: 'a2a_read_steps',
  text: `
    SELECT item.n::int, step.turn, size, size <= $3 AS "isWhole", CASE WHEN size <= $3 THEN step.outcome END AS outcome
    FROM unnest($1::uuid[], $2::uuid[]) WITH ORDINALITY AS item (task_key, key, n),
      LATERAL (SELECT * FROM a2a.step s WHERE s.task_key = item.task_key AND s.key = item.key LIMIT 1) step,
      LATERAL (SELECT ${sizeOf('step.outcome')} AS size) sized`,
};

export const readStepsByPrefix: Statement = {
  name: 'a2a_read_steps_by_prefix',
  text: 'SELECT outcome FROM a2a.step WHERE task_key = $1 AND starts_with(name, $2)',
};
