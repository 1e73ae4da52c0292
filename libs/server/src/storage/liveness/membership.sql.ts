import type { Statement } from '../database/database.js';
import { millis } from '../sql/fragments.js';

/** The first half of each process's advisory lock. The second is its id. */
const LOCK_SPACE = "hashtext('nest-a2a process')";

const noteDepartures = (processes: string): string => `
      INSERT INTO a2a.departure SELECT id, seen_at FROM ${processes}
      ON CONFLICT (process_id) DO UPDATE SET seen_at = excluded.seen_at`;

export const leave: Statement = {
  name: 'a2a_leave',
  text: 'DELETE FROM a2a.process WHERE id = $1',
};

export const removeAll: Statement = {
  name: 'a2a_remove_all_processes',
  text: `WITH dead AS (DELETE FROM a2a.process RETURNING id, seen_at) ${noteDepartures('dead')}`,
};

/** Shared, so that this process's previous connection, which may linger on the server, is not in the way. */
export const takeLock: Statement = {
  name: 'a2a_take_lock',
  text: `SELECT pg_advisory_lock_shared(${LOCK_SPACE}, $1)`,
};

/**
 * Says that process $1 is alive, with $2 saying whether it holds its lock, and removes those that are not alive:
 * silent for $8 milliseconds without their lock, or for $9 with it. Missed heartbeats count only for the last $3, in
 * which this process could reach the database. A lock that went with a restart of the server says nothing about its holder.
 * If the database has no era, it begins era $10.
 */
export const heartbeat: Statement = {
  name: 'a2a_heartbeat',
  text: `
    WITH beat AS (
      INSERT INTO a2a.process (id, locked_at, seen_at, name, role, started_at, agents)
      VALUES ($1, CASE WHEN $2 THEN now() END, now(), $4, $5, $6, $7)
      ON CONFLICT (id) DO UPDATE SET locked_at = excluded.locked_at, seen_at = excluded.seen_at
    ),
    begun AS (
      INSERT INTO a2a.era (id) VALUES ($10) ON CONFLICT DO NOTHING RETURNING id
    ),
    dead AS (
      DELETE FROM a2a.process WHERE id = ANY (ARRAY(
        SELECT id
        FROM a2a.process,
          LATERAL (SELECT least(now() - seen_at, ${millis('$3')}) AS silence) heard
        WHERE id <> $1 AND CASE
          WHEN silence > ${millis('$9')} THEN true
          WHEN silence > ${millis('$8')} AND locked_at > pg_postmaster_start_time()
            THEN pg_try_advisory_xact_lock(${LOCK_SPACE}, id)
        END
        FOR UPDATE OF process SKIP LOCKED
      ))
      RETURNING id, name, seen_at
    ),
    noted AS (${noteDepartures('dead')}
    )
    SELECT EXISTS (SELECT FROM a2a.process WHERE id = $1) AS "wasKnown", ARRAY(SELECT name FROM dead) AS dead,
      coalesce((SELECT id FROM begun), (SELECT id FROM a2a.era WHERE is_current)) AS era`,
};
