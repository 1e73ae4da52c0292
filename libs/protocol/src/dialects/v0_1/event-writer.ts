import type { ArtifactChange } from '../../model/event.js';
import type { StreamingOperation } from '../../model/operations.js';
import type { EventWriter } from '../dialect.js';
import { writeArtifact, writeStatus } from './write.js';

/** A 0.1 stream holds only updates, and names an artifact by its position in the task. */
export function eventWriter(operation: StreamingOperation): EventWriter {
  const indexes = new Map<string, number>();
  // The sender of an answer already has what the earlier turns produced.
  let knowsTask = operation === 'stream';

  function artifactEvent(id: string, { artifact, append, lastChunk, metadata }: ArtifactChange): object {
    const index = indexes.get(artifact.artifactId) ?? indexes.size;
    indexes.set(artifact.artifactId, index);
    return { id, artifact: Object.assign(writeArtifact(artifact, index), { append, lastChunk }), metadata };
  }

  return ({ task, statusUpdate, artifactUpdate }, final) => {
    if (artifactUpdate) return [artifactEvent(artifactUpdate.taskId, artifactUpdate)];
    const { status, metadata } = (task ?? statusUpdate)!;
    const id = task?.id ?? statusUpdate!.taskId;
    const artifacts = (task?.artifacts ?? []).map((artifact) => artifactEvent(id, { artifact }));
    const news = knowsTask ? [] : artifacts;
    knowsTask = false;
    return [...news, { id, status: writeStatus(status), final, metadata }];
  };
}
