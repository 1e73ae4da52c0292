import type { Statement } from '../database/database.js';
import { IS_WAITING, lastInLine, notify, sizeOf, watchedAlsoBy, writeUnlocked } from './fragments.js';
import { putWebhooks, WEBHOOKS_ARE_FREE } from './put-webhooks.sql.js';

/** Files a waiting task's turn away and begins the next with an answer. Of two answers to one question, one wins. */
export const beginTurns: Statement = {
  name: 'a2a_begin_turns',
  text: writeUnlocked({
    items: `(
        SELECT DISTINCT ON (key) * FROM unnest(
          $1::uuid[], $2::int[], $3::boolean[], $4::text[], $5::timestamptz[], $6::text[], $7::uuid[], $8::text[],
          $9::text[], $10::text[], $11::boolean[]
        ) WITH ORDINALITY AS given (key, epoch, durable, state, at, changes, digest, request, message, webhook, watched, n)
        ORDER BY key, epoch DESC, n
      ) firsts`,
    condition: `t.epoch = item.epoch AND t.${IS_WAITING}`,
    alsoFree: WEBHOOKS_ARE_FREE,
    writes: `
    filed AS (
      INSERT INTO a2a.turn (task_key, turn, first_seq, ended_at, digest, request, message, artifacts, reply)
      SELECT t.key, t.turn, t.turn_seq, t.status_at, t.digest, t.request, t.message, t.artifacts, t.status_message
      FROM a2a.task t JOIN accepted USING (key)
      WHERE t.key = ANY ($1)
    ),
    updated AS (
      UPDATE a2a.task t SET
        turn = t.turn + 1, epoch = t.epoch + 1, attempt = 1, takeovers = 0, spent_ms = 0, due_at = NULL,
        seq = t.seq + 1, turn_seq = t.seq + 1, folded_seq = t.seq + 1,
        state = a.state, status_at = a.at, changed_at = now(), status_message = NULL,
        input_bytes = t.input_bytes + ${sizeOf('t.message', 't.request')},
        digest = a.digest, request = a.request, message = a.message, artifacts = NULL, question = NULL,
        durable    = a.durable,
        pushed     = t.pushed OR a.webhook IS NOT NULL,
        process_id = CASE WHEN NOT a.durable THEN $12::int END,
        queued_at  = CASE WHEN a.durable THEN ${lastInLine('a.n')} END,
        watched_by = CASE WHEN a.watched THEN ${watchedAlsoBy('$12::int')} ELSE t.watched_by END
      FROM accepted a
      WHERE t.key = a.key AND t.key = ANY ($1)
      RETURNING t.key, t.seq, t.watched_by, t.pushed, a.n, a.changes
    ),
    logged AS (
      INSERT INTO a2a.event (task_key, first_seq, last_seq, changes)
      SELECT key, seq, seq, changes FROM updated
    ),
    ${putWebhooks('accepted')}`,
    result: `SELECT n::int, pushed, CASE WHEN watched_by <> $12::int THEN ${notify('$12', 'key')} END FROM updated`,
  }),
};
