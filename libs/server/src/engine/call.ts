import type { Part, ProtocolVersion } from '@a2a/protocol';
import type { Agent } from '../agents/agent.js';
import type { Hold } from '../concurrency/hold.js';
import type { Caller } from '../options/caller.js';
import type { NativeExchange } from '../skills/enhancers/skill-request.js';
import type { TaskHead } from '../storage/tasks/task-record.js';

export type RequestShare = Pick<Hold, 'bytes' | 'during'>;

/** Who asks which agent, whatever the binding. */
export interface Call {
  agent: Agent;
  caller: Caller;
  version: ProtocolVersion;
  /** For what is read to answer the call. It is released once the reply has gone out. */
  memory: Hold;
  /** What the request itself takes. A plain skill's run keeps it, since that has the request. */
  requestMemory?: RequestShare;
  /** Set for the app's own calls, whose new tasks wait for room and are not refused. */
  waitsForRoom?: boolean;
  /** What authentication saw, for the skill's guards. */
  native?: NativeExchange;
  /** The URIs of the extensions that the request activates. */
  extensions?: string[];
  /** The id of the last event that a resuming subscriber has. */
  lastEventId?: string;
  /** The URL at which the caller reaches the `path` option. */
  publicUrl?(): string | undefined;
  /** The turn whose question an answer is for, where its sender says so. */
  turn?: number;
  /** The message's parts with the fields that its history does not show, for the skill's schema and pipes. */
  inputParts?: Part[];
  /** Keeps a subscription open through questions, until the task ends. */
  untilEnd?: boolean;
  /** Registers what to do if the caller goes away before it has its answer. */
  onHangUp?(listener: () => void): void;
  /** Is told of the task that the request names, for a reply whose form depends on it. */
  onFound?(task: TaskHead): void;
}
