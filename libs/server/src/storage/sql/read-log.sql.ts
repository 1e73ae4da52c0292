import type { Statement } from '../database/database.js';

/**
 * For each item, its task's last event number and about a megabyte of the log rows after a given event. They come
 * without their changes if together they are larger than $3.
 */
export const readLog: Statement = {
  name: 'a2a_read_log',
  text: `
    SELECT item.n::int, t.seq, page.first_seq AS "firstSeq", coalesce(page.size, 0)::int AS size,
      CASE WHEN page.size <= $3::int THEN page.changes END AS changes
    FROM unnest($1::uuid[], $2::int[]) WITH ORDINALITY AS item (key, after, n)
    CROSS JOIN LATERAL (SELECT seq FROM a2a.task WHERE key = item.key LIMIT 1) t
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
