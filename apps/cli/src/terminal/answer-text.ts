import { ArtifactText, type Part } from 'nest-a2a/client/plain';
import { note, print } from './output.js';

interface Shown {
  reader: ArtifactText;
  text: string;
  /** What has been printed and the agent, having begun the artifact again, has yet to repeat. */
  ahead: string;
}

/** Data as JSON. Files are not text. */
function dataLines({ data }: Part): string | undefined {
  return data === undefined ? undefined : `${JSON.stringify(data, undefined, 2)}\n`;
}

/** A message's parts are not chunks, so each begins a line. */
export function messageText({ parts }: { parts: readonly Part[] }): string {
  const pieces = parts.map((part) => (part.text ?? dataLines(part))?.trimEnd());
  return pieces.filter(Boolean).join('\n');
}

/**
 * Prints a task's artifacts as they grow. An agent may send one again from its start, as after a crash, and output
 * cannot be taken back: so what repeats the printed text is passed over.
 */
export class AnswerText {
  private readonly artifacts = new Map<string, Shown>();
  private lastId?: string;
  private midLine = false;

  add(id: string, parts: readonly Part[], append = false): void {
    let shown = this.artifacts.get(id);
    if (!shown || !append) {
      shown = { reader: new ArtifactText(dataLines), text: '', ahead: shown ? shown.text + shown.ahead : '' };
      this.artifacts.set(id, shown);
    }
    const added = shown.reader.read(parts);
    const overlap = Math.min(added.length, shown.ahead.length);
    const repeats = shown.ahead.startsWith(added.slice(0, overlap));
    shown.text += added;
    shown.ahead = repeats ? shown.ahead.slice(overlap) : '';
    if (repeats) return this.write(id, added.slice(overlap));
    this.note('[The agent has replaced its answer]');
    this.endLine();
    this.write(id, shown.text);
  }

  /** A line on standard error, which on a terminal shares the screen with the answer. */
  note(text: string): void {
    if (process.stdout.isTTY) this.endLine();
    note(text);
  }

  endLine(): void {
    if (this.midLine) print('\n');
    this.midLine = false;
  }

  private write(id: string, text: string): void {
    if (!text) return;
    if (id !== this.lastId) this.endLine();
    print(text);
    this.lastId = id;
    this.midLine = !text.endsWith('\n');
  }
}
