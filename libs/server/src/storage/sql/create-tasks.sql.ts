import type { Statement } from '../database/database.js';
import { lastInLine } from './fragments.js';
import { putWebhooks } from './put-webhooks.sql.js';

const ITEMS = `unnest(
      $1::uuid[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::boolean[], $9::text[],
      $10::timestamptz[], $11::text[], $12::text[], $13::text[], $14::text[], $15::boolean[]
    ) WITH ORDINALITY AS item (
      key, chosen_id, agent, owner, context_id, skill, dialect, durable, state, at, request, message, input, webhook,
      watched, n
    )`;

/**
 * A repeated message has the same key as the first, so it inserts nothing. It is looked for first, since ON CONFLICT
 * would wait for whoever is changing that row. The order keeps batches in two processes from deadlocking.
 */
export const createTasks: Statement = {
  name: 'a2a_create_tasks',
  text: `
    INSERT INTO a2a.task (
      key, chosen_id, agent, owner, context_id, skill, dialect, durable, state, created_at, status_at,
      request, message, input, pushed, process_id, watched_by, queued_at
    )
    SELECT
      key, chosen_id, agent, owner, context_id, skill, dialect, durable, state, at, at, request, message, input,
      webhook IS NOT NULL,
      CASE WHEN NOT durable THEN $16::int END,
      CASE WHEN watched THEN $16::int END,
      CASE WHEN durable THEN ${lastInLine('n')} END
    FROM ${ITEMS}
    WHERE (SELECT true FROM a2a.task t WHERE t.key = item.key) IS NULL
    ORDER BY key, n
    ON CONFLICT (key) DO NOTHING
    RETURNING key`,
};

/** The same, for a batch in which some message brings a webhook. Neither is stored without the other. */
export const createTasksWithWebhooks: Statement = {
  name: 'a2a_create_tasks_with_webhooks',
  text: `
    WITH created AS (${createTasks.text}
    ),
    firsts AS (
      SELECT DISTINCT ON (key) key, webhook, n
      FROM unnest($1::uuid[], $14::text[]) WITH ORDINALITY AS item (key, webhook, n) JOIN created USING (key)
      ORDER BY key, n
    ),
    ${putWebhooks('firsts')}
    SELECT key FROM created`,
};
