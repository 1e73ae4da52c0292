import type { Statement } from '../../database/database.js';
import { ENQUEUE_MARGIN } from './fragments.js';

/** A repeated message has the same key as the first, so it inserts nothing. */
export const createTasks: Statement = {
  name: 'a2a_create_tasks',
  text: `
    INSERT INTO a2a.task (
      key, chosen_id, agent, owner, context_id, skill, dialect, durable, state, created_at, status_at,
      request, message, pushed, process_id, watched_by, due_at
    )
    SELECT
      key, chosen_id, agent, owner, context_id, skill, dialect, durable, state, at, at, request, message, pushed,
      CASE WHEN NOT durable THEN $15::int END,
      CASE WHEN watched THEN $15::int END,
      CASE WHEN durable THEN now() + ${ENQUEUE_MARGIN} END
    FROM unnest(
      $1::uuid[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::boolean[], $9::text[],
      $10::timestamptz[], $11::text[], $12::text[], $13::boolean[], $14::boolean[]
    ) WITH ORDINALITY AS item (
      key, chosen_id, agent, owner, context_id, skill, dialect, durable, state, at, request, message, pushed, watched, n
    )
    ORDER BY key, n
    ON CONFLICT (key) DO NOTHING
    RETURNING key`,
};
