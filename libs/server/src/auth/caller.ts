import { A2aError, isStorableId } from '@a2a/protocol';
import type { Caller, Identity } from '../options/caller.js';

export const ANONYMOUS: Caller = { kind: 'anonymous', id: 'anonymous', scopes: [], claims: {} };

const MAX_ID_LENGTH = 256;

export function callerOf(identity: Identity | undefined | null): Caller {
  const given = identity?.id;
  const id = typeof given === 'string' || Number.isFinite(given) ? String(given) : '';
  if (!id || id.length > MAX_ID_LENGTH || !isStorableId(id)) throw unauthenticated();
  return { kind: 'identified', id, scopes: scopesOf(identity?.scopes), claims: identity?.claims ?? {} };
}

/** OAuth gives scopes as one string, in which `includes` would find any part of a name. */
export function scopesOf(given: unknown): string[] {
  if (typeof given === 'string') return given.split(' ').filter(Boolean);
  return Array.isArray(given) ? given.filter((scope) => typeof scope === 'string') : [];
}

/** Whose tasks a caller's are. No identified caller's id can pass for the anonymous or the host. */
export function ownerOf({ kind, id }: Caller): string {
  return kind === 'identified' ? `caller:${id}` : kind;
}

export function unauthenticated(): A2aError {
  return new A2aError('UNAUTHENTICATED', 'Valid credentials are required. The agent card says which kind');
}
