import { Injectable } from '@nestjs/common';
import { randomInt } from 'node:crypto';
import { LivenessTimes } from './liveness-times.js';

/** The id under which this process owns tasks, and how sure it can be that it still does. */
@Injectable()
export class ProcessIdentity {
  /** Not from a sequence, which could give it again after a failover or a restore. */
  readonly id = randomInt(1, 2 ** 31);
  /** When it sent the last heartbeat that was answered. */
  heardAt = -Infinity;
  /** When it last found that the others had taken it for dead. */
  rejoinedAt = -Infinity;

  constructor(private readonly times: LivenessTimes) {}

  /** Whether it may have lost tasks without knowing yet, as just after a freeze. */
  get isInDoubt(): boolean {
    const now = performance.now();
    return now - this.heardAt > this.times.shortestSilenceMs || now - this.rejoinedAt < this.times.rejoiningMs;
  }
}
