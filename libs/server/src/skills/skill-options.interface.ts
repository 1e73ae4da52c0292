import type { Schema } from './input/schema.js';

export interface SkillOptions<Input extends Schema | undefined = Schema | undefined> {
  /** What callers choose the skill by, in up to 128 characters. */
  id: string;
  /** Tells callers and routers what the skill does. */
  description: string;
  /** What the card calls it. @default its id */
  name?: string;
  /** Keywords, for the card. @default its id */
  tags?: string[];
  /** Messages that it can handle, for the card and for routers. @default none */
  examples?: string[];
  /** The id of its agent. @default the agent that includes its module, or else the default one */
  agent?: string;
  /** Exists only for identified callers with its `scopes`, who find it on the extended card. @default false */
  hidden?: boolean;
  /** Takes the messages that name no skill. @default false */
  default?: boolean;
  /**
   * A class-validator DTO or a Standard Schema. It checks the message's data before a task exists, and its result is the
   * skill's first argument.
   *
   * @default none, so the first argument is the message's text
   */
  input?: Input;
  /** The media types that it takes, such as `image/*`. Others are refused. @default those of its agent */
  inputModes?: string[];
  /** The media types that it produces, for the card. @default those of its agent */
  outputModes?: string[];
  /** A caller needs all of these to begin or continue a task. @default none */
  scopes?: string[];
  /** The running time of one turn. @default `limits.turnMs`, or for a durable skill `limits.durableTurnMs` */
  timeLimitMs?: number;
  /** Runs on a worker, and is resumed by another if that one dies. @default false */
  durable?: boolean;
  /** For a durable skill, the runs of one turn before a throw fails the task. @default 1 */
  attempts?: number;
  /** For a durable skill, the pause before the second attempt, which doubles for each further one. @default 1000 */
  backoffMs?: number;
  /** For a durable skill, its tasks that one worker runs at once. @default 100 */
  concurrency?: number;
  /** When a worker is full, the durable skill with the highest priority gets its next free slot. @default 0 */
  priority?: number;
  /** For a durable skill, how often its runs may start, over all workers. @default no limit */
  rateLimit?: RateLimitOptions;
}

export interface RateLimitOptions {
  /** Runs that may start in each period. */
  max: number;
  /** The length of a period. */
  perMs: number;
}
