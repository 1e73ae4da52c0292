import type { PushConfig } from '@a2a/protocol';

/** Provided by `A2aListenerModule`, so that the clients of the agents that it trusts register it with their sends. */
export const LISTENER_REGISTRATIONS = Symbol('A2A listener registrations');

/** By the agent's name. */
export type ListenerRegistrations = ReadonlyMap<string, PushConfig>;
