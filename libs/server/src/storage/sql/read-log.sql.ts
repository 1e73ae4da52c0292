import type { Statement } from '../database/database.js';
import { IS_ACTIVE, stampOf } from './fragments.js';

/** The stamp of event `after` of task `t`. The end of a turn may not be logged, and is then the task's last change. */
const STAMP_BEFORE = stampOf(`coalesce(
      (
        SELECT CASE WHEN e.first_seq <= item.after THEN e.at END
        FROM a2a.event e WHERE e.task_key = item.key AND e.last_seq >= item.after ORDER BY e.last_seq LIMIT 1
      ),
      CASE WHEN t.seq = item.after AND NOT t.${IS_ACTIVE} THEN coalesce(t.changed_at, t.status_at) END
    )`);

const POSITIONS = `unnest($1::uuid[], $2::int[]) WITH ORDINALITY AS item (key, after, n)
    CROSS JOIN LATERAL (
      SELECT seq, t.${IS_ACTIVE} AS is_active, ${STAMP_BEFORE} AS stamp FROM a2a.task t WHERE key = item.key LIMIT 1
    ) t`;

export const readStamps: Statement = {
  name: 'a2a_read_stamps',
  text: `SELECT item.n::int, t.stamp FROM ${POSITIONS}`,
};

/**
 * For each item, its task's last event number and about a megabyte of the log rows after a given event. They come
 * without their changes if together they are larger than $3.
 */
export const readLog: Statement = {
  name: 'a2a_read_log',
  text: `
    SELECT item.n::int, t.seq, t.is_active AS "isActive", t.stamp AS "stampBefore",
      page.first_seq AS "firstSeq", ${stampOf('page.at')} AS stamp, coalesce(page.size, 0)::int AS size,
      CASE WHEN page.size <= $3::int THEN page.changes END AS changes
    FROM ${POSITIONS}
    LEFT JOIN LATERAL (
      SELECT *, sum(octet_length(changes)) OVER () AS size FROM (
        SELECT e.*, sum(octet_length(e.changes)) OVER (ORDER BY e.last_seq) - octet_length(e.changes) AS bytes_before
        FROM a2a.event e
        WHERE e.task_key = item.key AND e.last_seq > item.after
        ORDER BY e.last_seq
        LIMIT 1000
      ) next WHERE bytes_before < 1048576
    ) page ON true
    ORDER BY item.n, page.last_seq`,
};
