import { Injectable } from '@nestjs/common';
import { randomInt } from 'node:crypto';

/** No process is taken for dead after a shorter silence. */
export const SHORTEST_SILENCE_MS = 2500;

/** By when a process that has joined again has stopped the runs that it lost. */
const REJOINING_MS = 30_000;

/** The id under which this process owns tasks, and how sure it can be that it still does. */
@Injectable()
export class ProcessIdentity {
  /** Not from a sequence, which could give it again after a failover or a restore. */
  readonly id = randomInt(1, 2 ** 31);
  /** When it sent the last heartbeat that was answered. */
  heardAt = -Infinity;
  /** When it last found that the others had taken it for dead. */
  rejoinedAt = -Infinity;

  /** Whether it may have lost tasks without knowing yet, as just after a freeze. */
  get isInDoubt(): boolean {
    const now = performance.now();
    return now - this.heardAt > SHORTEST_SILENCE_MS || now - this.rejoinedAt < REJOINING_MS;
  }
}
