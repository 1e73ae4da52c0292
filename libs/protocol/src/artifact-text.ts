import type { Part } from './model/message.js';
import type { Artifact } from './model/task.js';

/** The text that stands for a data or file part, or nothing to leave it out. */
export type DescribePart = (part: Part) => string | undefined;

/**
 * Reads one artifact as text, whole or chunk by chunk. Text parts in a row run on, since many agents keep each streamed
 * chunk as a part. Any other part is a line by itself.
 */
export class ArtifactText {
  private isMidLine = false;
  private isLineOver = false;

  constructor(private readonly describe?: DescribePart) {}

  /** What these parts add to the text so far. */
  read(parts: readonly Part[]): string {
    let added = '';
    for (const part of parts) {
      const isText = part.text !== undefined;
      const piece = part.text ?? this.describe?.(part);
      this.isLineOver ||= !isText;
      if (!piece) continue;
      added += this.isMidLine && this.isLineOver ? `\n${piece}` : piece;
      this.isMidLine = !piece.endsWith('\n');
      this.isLineOver = !isText;
    }
    return added;
  }
}

/** A task's artifacts as text, each beginning a line. */
export function textOfArtifacts(artifacts: readonly Artifact[] = [], describe?: DescribePart): string {
  return artifacts
    .map(({ parts }) => new ArtifactText(describe).read(parts))
    .filter(Boolean)
    .join('\n');
}
