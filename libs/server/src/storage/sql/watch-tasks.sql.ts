import type { Statement } from '../database/database.js';
import { watchedAlsoBy, writeUnlocked } from './fragments.js';

/** Asks for notifications. A watcher runs this first and reads the task afterwards, so it misses nothing between. */
export const watchTasks: Statement = {
  name: 'a2a_watch_tasks',
  text: writeUnlocked({
    items: 'unnest($1::uuid[]) WITH ORDINALITY AS given (key, n)',
    condition: '(t.watched_by IS NULL OR t.watched_by NOT IN (0, $2::int))',
    writes: `
    marked AS (
      UPDATE a2a.task t SET watched_by = ${watchedAlsoBy('$2::int')}
      FROM accepted
      WHERE t.key = accepted.key AND t.key = ANY ($1)
    )`,
    result: 'SELECT n::int FROM accepted',
  }),
};
