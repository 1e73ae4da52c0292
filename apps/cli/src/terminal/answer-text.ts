import type { Part } from 'nest-a2a/client/plain';
import { note, print } from './output.js';

interface Shown {
  text: string;
  /** What has been printed and the agent, having begun the artifact again, has yet to repeat. */
  ahead: string;
}

/** Data as JSON on lines of its own. Text runs on, since many agents keep each chunk as a part. Files are not text. */
export function textOfParts(parts: readonly Part[]): string {
  let shown = '';
  for (const { text, data } of parts) {
    if (data === undefined) shown += text ?? '';
    else shown += `${shown && !shown.endsWith('\n') ? '\n' : ''}${JSON.stringify(data, undefined, 2)}\n`;
  }
  return shown;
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
    const shown = this.artifacts.get(id) ?? { text: '', ahead: '' };
    this.artifacts.set(id, shown);
    if (!append) Object.assign(shown, { text: '', ahead: shown.text + shown.ahead });
    const added = textOfParts(parts);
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
