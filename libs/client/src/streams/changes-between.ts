import { withdrawalOf, type Artifact, type ArtifactChange, type Part, type Task, type TaskChange } from '@a2a/protocol';
import { isDeepStrictEqual } from 'node:util';

/** The changes that bring a reader who holds `seen` up to `current`, repeating nothing that it has. */
export function changesBetween(seen: Task, current: Task): TaskChange[] {
  const held = new Map(seen.artifacts?.map((artifact) => [artifact.artifactId, artifact]));
  const changes = (current.artifacts ?? []).flatMap((artifact) =>
    artifactChanges(held.get(artifact.artifactId), artifact),
  );
  // A task with none at all may be from an agent that streams its artifacts and does not keep them.
  if (current.artifacts?.length) {
    for (const { artifactId } of current.artifacts) held.delete(artifactId);
    changes.push(...[...held.keys()].map(withdrawalOf));
  }
  if (isDeepStrictEqual(seen.status, current.status)) return changes;
  return [...changes, { status: current.status, ...(current.metadata && { metadata: current.metadata }) }];
}

function artifactChanges(held: Artifact | undefined, current: Artifact): ArtifactChange[] {
  const rest = held && partsAfter(held.parts, current.parts);
  if (!rest) return [{ artifact: current }];
  return rest.map((part) => ({ artifact: { ...current, parts: [part] }, append: true }));
}

/**
 * What `current` has beyond `held`, or nothing if it does not begin with `held`. Agents differ in whether they store
 * chunks of text joined or apart, so text is compared across the bounds of parts.
 */
function partsAfter(held: Part[], current: Part[]): Part[] | undefined {
  const rest = current.filter(({ text }) => text !== '').reverse();
  for (const part of held) {
    if (part.text === undefined && !isDeepStrictEqual(part, rest.pop())) return undefined;
    for (let text = part.text ?? ''; text;) {
      const next = rest.pop();
      if (next?.text === undefined || !(text.startsWith(next.text) || next.text.startsWith(text))) return undefined;
      if (next.text.length > text.length) rest.push({ ...next, text: next.text.slice(text.length) });
      text = text.slice(next.text.length);
    }
  }
  return rest.reverse();
}
