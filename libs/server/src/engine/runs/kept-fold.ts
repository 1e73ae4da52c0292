import { ArtifactFold, type ArtifactChange } from '@a2a/protocol';
import { costInFold } from '../../storage/memory/costs.js';
import type { RunMemory } from './run-memory.js';

/** A run that ends within this time of its fold's becoming large has no need to read it back. */
const KEEP_LARGE_MS = 1000;

/** A run's output, kept for the end of its turn. A large one is let go while the run goes on, since the log has it too. */
export class KeptFold {
  private fold?: ArtifactFold = new ArtifactFold();
  private cost = 0;
  private timer?: NodeJS.Timeout;

  constructor(private readonly memory: Pick<RunMemory, 'spend' | 'refund' | 'worthKeeping'>) {}

  add(change: ArtifactChange, json?: string): void {
    if (!this.fold) return;
    const cost = costInFold(change, json);
    this.fold.add(change);
    this.memory.spend(cost);
    if ((this.cost += cost) > this.memory.worthKeeping)
      this.timer ??= setTimeout(() => this.letGo(), KEEP_LARGE_MS).unref();
  }

  /** Undefined if they have to be read from the log. */
  close(): ArtifactChange[] | undefined {
    clearTimeout(this.timer);
    return this.fold?.changes;
  }

  private letGo(): void {
    this.fold = undefined;
    this.memory.refund(this.cost);
  }
}
