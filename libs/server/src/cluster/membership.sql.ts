import type { Statement } from '../database/database.js';

/** The first half of each process's advisory lock. The second is its id. */
const LOCK_SPACE = "hashtext('nest-a2a process')";

export const join: Statement = {
  name: 'a2a_join',
  text: 'INSERT INTO a2a.process (name, role, started_at, seen_at) VALUES ($1, $2, now(), now()) RETURNING id',
};

export const leave: Statement = {
  name: 'a2a_leave',
  text: 'DELETE FROM a2a.process WHERE id = $1',
};

export const removeAll: Statement = {
  name: 'a2a_remove_all_processes',
  text: 'DELETE FROM a2a.process',
};

/** Shared, so that this process's previous connection, which may linger on the server, is not in the way. */
export const takeLock: Statement = {
  name: 'a2a_take_lock',
  text: `
    UPDATE a2a.process SET locked_at = now(), seen_at = now()
    FROM (SELECT pg_advisory_lock_shared(${LOCK_SPACE}, $1)) locked
    WHERE id = $1`,
};

/**
 * Says that process $1 is alive, and removes those that are not. Silence counts only for the $2 milliseconds in which
 * this process could have heard it. A lock that went with a restart of the server says nothing about its holder.
 */
export const heartbeat: Statement = {
  name: 'a2a_heartbeat',
  text: `
    WITH beat AS (
      UPDATE a2a.process SET seen_at = now() WHERE id = $1 RETURNING id
    ),
    dead AS (
      DELETE FROM a2a.process WHERE id = ANY (ARRAY(
        SELECT id
        FROM a2a.process,
          LATERAL (SELECT least(now() - seen_at, $2::float8 * interval '1 millisecond') AS silence) heard
        WHERE id <> $1 AND CASE
          WHEN silence > interval '30 seconds' THEN true
          WHEN silence > interval '2.5 seconds' AND locked_at > pg_postmaster_start_time()
            THEN pg_try_advisory_xact_lock(${LOCK_SPACE}, id)
        END
        FOR UPDATE OF process SKIP LOCKED
      ))
      RETURNING name
    )
    SELECT EXISTS (SELECT FROM beat) AS alive, ARRAY(SELECT name FROM dead) AS dead`,
};
