export interface RetentionOptions {
  /** Deletes a task this long after it ends. @default never */
  endedMs?: number;
  /** Fails a task that has waited this long for an answer. @default never */
  waitingMs?: number;
  /** How long a task's single events are kept for streams to resume from. @default 900_000 (15 minutes) */
  eventsMs?: number;
}
