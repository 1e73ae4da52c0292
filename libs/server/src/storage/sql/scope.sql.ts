/**
 * Task `t` is of one of the given agents, and not of another service in the same schema. `= ANY` would let the planner
 * prefer the index that holds the agent to the small one that the statement is written for.
 */
export const ofAgents = (ids: string): string => `array_position(${ids}::text[], t.agent) IS NOT NULL`;

/**
 * When the status of task `t` last changed, for comparing with now(). `status_at` is by the clock of some process,
 * which may be behind. `changed_at` is by the database's, but 0.1.0 does not write it. The later never overstates an age.
 */
export const CHANGED_AT = 'greatest(t.status_at, t.changed_at)';
