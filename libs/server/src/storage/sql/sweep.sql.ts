import type { Statement } from '../database/database.js';
import { ENQUEUE_MARGIN, HEAD, IS_ACTIVE, IS_WAITING, isOrphan, millis, UNLESS_LOCKED } from './fragments.js';
import { CHANGED_AT, ofAgents } from './scope.sql.js';

export const SWEEP_PAGE = 1000;
export const LONGEST_RECHECK_MS = 30_000;

export const findOrphans: Statement = {
  name: 'a2a_find_orphans',
  text: `
    SELECT ${HEAD} FROM a2a.task t
    WHERE ${isOrphan('t')} AND ${ofAgents('$1')}
    ORDER BY t.process_id
    LIMIT ${SWEEP_PAGE} ${UNLESS_LOCKED}`,
};

export const findOwned: Statement = {
  name: 'a2a_find_owned',
  text: 'SELECT key, epoch FROM a2a.task WHERE process_id = $1',
};

export const findOverdueQuestions: Statement = {
  name: 'a2a_find_overdue_questions',
  text: `
    SELECT ${HEAD} FROM a2a.task t
    WHERE t.due_at < now() AND t.${IS_WAITING} AND ${ofAgents('$1')}
    ORDER BY t.due_at LIMIT ${SWEEP_PAGE} ${UNLESS_LOCKED}`,
};

/** The `due_at` of a task that has now been queued for the margin $2. */
const DUE = `now() + (${ENQUEUE_MARGIN} - ${millis('$2')})`;

/** Takes the queued tasks whose jobs may be lost. The longer one has been queued, the less often it is looked at. */
export const takeUnclaimed: Statement = {
  name: 'a2a_take_unclaimed',
  text: `
    UPDATE a2a.task t
    SET due_at = ${DUE} + least(greatest((now() - ${CHANGED_AT}) / 2, ${millis('$2')}), ${millis(LONGEST_RECHECK_MS)})
    WHERE t.key = ANY (ARRAY(
      SELECT key FROM a2a.task t WHERE due_at < ${DUE} AND ${IS_ACTIVE} AND ${ofAgents('$1')}
      ORDER BY due_at LIMIT ${SWEEP_PAGE} ${UNLESS_LOCKED}
    ))
    RETURNING ${HEAD}`,
};
