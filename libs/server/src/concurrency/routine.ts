import { A2aError } from '@a2a/protocol';
import { Logger } from '@nestjs/common';
import { detached } from './detached.js';

/** Background work that repeats with a pause between rounds, never overlaps itself and outlives its own failures. */
export class Routine {
  private readonly logger: Logger;
  private timer?: NodeJS.Timeout;
  private round?: Promise<void>;
  isStarted = false;
  private hurried = false;

  constructor(
    name: string,
    private readonly pauseMs: number,
    private readonly work: () => Promise<void>,
  ) {
    this.logger = new Logger(name);
  }

  start(): void {
    this.isStarted = true;
    this.hurry();
  }

  /** Runs a round now, or straight after the one in progress. */
  hurry(): void {
    if (!this.isStarted) return;
    this.hurried = this.round !== undefined;
    clearTimeout(this.timer);
    this.round ??= detached(() => this.runRound());
  }

  private runRound(): Promise<void> {
    return this.work()
      .catch((error: unknown) => {
        // The database reports its own outages, once.
        if (this.isStarted && !(error instanceof A2aError)) this.logger.error(error);
      })
      .then(() => {
        this.round = undefined;
        if (this.isStarted) this.timer = setTimeout(() => this.hurry(), this.hurried ? 0 : this.pauseMs);
      });
  }

  /** Resolves once the round in progress has ended. */
  async stop(): Promise<void> {
    this.isStarted = false;
    clearTimeout(this.timer);
    await this.round;
  }
}
