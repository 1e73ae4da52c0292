import { IS_ACTIVE } from './fragments.js';
import { CHANGED_AT, ofAgents } from './scope.sql.js';

export interface QueueRow {
  agent: string;
  skill: string;
  queued: number;
  running: number;
}

/** From the tasks and not from BullMQ, so it is right even while Redis is away. Each half has a partial index. */
export const READ_QUEUES = `
  SELECT agent, skill,
    count(*) FILTER (WHERE process_id IS NULL)::int AS queued,
    count(process_id)::int AS running,
    min(at) FILTER (WHERE process_id IS NULL) AS "oldestAt"
  FROM (
    SELECT agent, skill, process_id, ${CHANGED_AT} AS at FROM a2a.task t WHERE process_id IS NULL AND ${IS_ACTIVE}
    UNION ALL
    SELECT agent, skill, process_id, NULL FROM a2a.task WHERE process_id IS NOT NULL AND durable
  ) t
  WHERE ${ofAgents('$1')}
  GROUP BY agent, skill`;
