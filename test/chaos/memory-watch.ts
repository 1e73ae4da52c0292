import { readFileSync } from 'node:fs';
import type { Child } from '../support/index.js';

const PERIOD_MS = 250;

/** The most resident memory that each process has had. Only Linux keeps that figure, so elsewhere it stays at 0. */
export class MemoryWatch {
  private readonly peaks = new Map<Child, number>();
  private readonly timer = setInterval(() => this.read(), PERIOD_MS);

  add(child: Child): void {
    this.peaks.set(child, 0);
  }

  /** In bytes. */
  read(): number[] {
    for (const [child, peak] of this.peaks) if (child.running) this.peaks.set(child, Math.max(peak, peakOf(child)));
    return [...this.peaks.values()];
  }

  stop(): void {
    clearInterval(this.timer);
  }
}

function peakOf({ pid }: Child): number {
  try {
    return 1024 * Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
  } catch {
    return 0;
  }
}
