/**
 * Common table expressions that store the `webhook` of each item that has one, as JSON, for the task with its `key`.
 * One that is there already keeps its place in the log and gets all of its retries back, unless its URL has changed.
 */
export const putWebhooks = (items: string): string => `
    put AS (
      SELECT DISTINCT ON (item.key, hook.id) item.key AS task_key, hook.*
      FROM ${items} item,
        json_to_record(item.webhook::json) AS hook (key uuid, id text, dialect text, url text, issuer text, secrets text)
      WHERE item.webhook IS NOT NULL
      ORDER BY item.key, hook.id, item.n DESC
    ),
    moved AS (
      DELETE FROM a2a.webhook WHERE key = ANY (ARRAY(
        SELECT (
          SELECT w.key FROM a2a.webhook w
          WHERE w.task_key = put.task_key AND w.id = put.id AND (w.url, w.dialect) <> (put.url, put.dialect)
        )
        FROM put
      ))
      RETURNING 1
    ),
    hooked AS (
      INSERT INTO a2a.webhook (key, task_key, id, dialect, url, issuer, secrets)
      -- The count makes the deletion come first.
      SELECT key, task_key, id, dialect, url, issuer, secrets FROM put WHERE (SELECT count(*) FROM moved) >= 0
      ON CONFLICT (task_key, id) DO UPDATE SET
        issuer = excluded.issuer, secrets = excluded.secrets,
        attempts = 0, takeovers = 0, error = NULL, failing_since = NULL, due_at = NULL, stopped_seq = NULL
    )`;

/** Locks the webhooks that `putWebhooks` may change for an `item`, and says whether it got them all. */
export const WEBHOOKS_ARE_FREE = `item.webhook IS NULL OR
        (SELECT count(*) FROM (SELECT FROM a2a.webhook w WHERE w.task_key = item.key FOR UPDATE SKIP LOCKED) free) =
        (SELECT count(*) FROM a2a.webhook w WHERE w.task_key = item.key)`;
