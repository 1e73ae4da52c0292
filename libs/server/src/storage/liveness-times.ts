import { Injectable } from '@nestjs/common';

/** How soon processes notice that one of them, or a job, is gone. They are no options, since all replicas must agree. */
@Injectable()
export class LivenessTimes {
  readonly heartbeatMs: number = 1000;
  /** A process whose lock is gone is taken for dead after this long without a heartbeat, and none is sooner. */
  readonly shortestSilenceMs: number = 2500;
  /** A process is taken for dead after this long without a heartbeat, even if it holds its lock. */
  readonly longestSilenceMs: number = 30_000;
  /** A heartbeat that takes this long means that the others may not have been able to send theirs either. */
  readonly stallMs: number = 2000;
  /** By when a process that has joined again has stopped the runs that it lost. */
  readonly rejoiningMs: number = 30_000;
  /** The pause between two looks for work that should be moving and is not. */
  readonly sweepMs: number = 2000;
  /** How long a job may take to reach its queue, or a worker to use it, before it is taken to be lost. */
  readonly enqueueMarginMs: number = 2000;
  /** Longer than an event loop is ever likely to be busy, since giving the direct connection up also gives up its lock. */
  readonly directSilenceMs: number = 25_000;
}
