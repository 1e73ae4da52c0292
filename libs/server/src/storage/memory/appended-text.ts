import type { TaskChange } from '@a2a/protocol';

/** The text of a change that does no more than add it to an artifact. */
export function appendedText(change: TaskChange | undefined): string | undefined {
  if (!change || !('artifact' in change) || !change.append || change.lastChunk) return undefined;
  const { parts } = change.artifact;
  return parts.length === 1 && Object.keys(parts[0]).length === 1 ? parts[0].text : undefined;
}
