import type { Statement } from '../database/database.js';
import { HEAD, IS_WAITING, isOrphan, UNLESS_LOCKED } from './fragments.js';
import { ofAgents } from './scope.sql.js';

export const SWEEP_PAGE = 1000;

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

/** Forgets the dead processes that have no tasks left. */
export const forgetDepartures: Statement = {
  name: 'a2a_forget_departures',
  text: `
    DELETE FROM a2a.departure WHERE process_id = ANY (ARRAY(
      SELECT process_id FROM a2a.departure d
      WHERE (SELECT true FROM a2a.task t WHERE t.process_id = d.process_id LIMIT 1) IS NULL
      FOR UPDATE SKIP LOCKED
    ))`,
};
