import type { Statement } from '../../database/database.js';
import { lockedInKeyOrder, watchedAlsoBy } from './fragments.js';

/** Asks for notifications. A watcher runs this first and reads the task afterwards, so it misses nothing between. */
export const watchTasks: Statement = {
  name: 'a2a_watch_tasks',
  text: `
    WITH unmarked AS (${lockedInKeyOrder(
      'unnest($1::uuid[]) AS given (key)',
      '(t.watched_by IS NULL OR t.watched_by NOT IN (0, $2::int))',
    )}
    )
    UPDATE a2a.task t SET watched_by = ${watchedAlsoBy('$2::int')}
    FROM unmarked
    WHERE t.key = unmarked.key AND t.key = ANY ($1)`,
};
