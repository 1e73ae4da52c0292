import type { TaskContext } from 'nest-a2a';
import { v5 as uuidOf } from 'uuid';

const NAMESPACE = '6f1d0c1e-52b7-4f0a-9a43-0c5d7e2b8a61';
/** A UUID without its hyphens. */
const UNGUESSABLE_LENGTH = 32;

/**
 * The remote context of one caller's context. All of a service's users are one caller to the remote agent, so two of
 * them who choose the same id must not meet there.
 */
export function remoteContextOf(
  { id, agentId, caller, contextId }: Pick<TaskContext, 'id' | 'agentId' | 'caller' | 'contextId'>,
  remote: { name: string; hasCredentials: boolean },
): string {
  // Where either side cannot tell callers apart, a short id is one that a stranger could guess.
  const guessable = contextId.length < UNGUESSABLE_LENGTH && (caller.kind === 'anonymous' || !remote.hasCredentials);
  return uuidOf(JSON.stringify([remote.name, agentId, caller.kind, caller.id, contextId, guessable && id]), NAMESPACE);
}
