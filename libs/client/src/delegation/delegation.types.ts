import type { Message, Part, SendMessageResponse, StreamResponse, Task } from '@a2a/protocol';
import type { TurnEnding } from 'nest-a2a';
import type { CallOptions, MessageInput, SendOptions } from '../client.options.js';

export interface DelegateOptions extends Pick<
  SendOptions,
  'skillId' | 'metadata' | 'extensions' | 'acceptedOutputModes' | 'headers' | 'listener' | 'timeoutMs'
> {
  /** Whether the remote task's artifacts become this task's. @default true */
  artifacts?: boolean;
  /** Whether its progress messages do. @default true */
  progress?: boolean;
  /** `false` lets the remote agent choose a new context, for one that refuses those of its callers. @default one that follows from this task's */
  context?: false;
}

/** How a remote task's turn ended: with its result, or with a question. */
export interface RemoteReply extends SendMessageResponse {
  /** The result or the question as text. */
  text: string;
  question?: RemoteQuestion;
}

export interface RemoteQuestion {
  parts: Part[];
  /** Why the remote agent refused the caller's last answer to this question. */
  refusal?: string;
  /** Return this from the skill to ask its caller. On the next turn, the same `delegate` call passes the answer on. */
  relay(): Promise<TurnEnding>;
  /** Answers from the skill itself, and goes on with the same remote task. */
  answer(input: MessageInput): Promise<RemoteReply>;
}

/** What is stored once the remote agent has taken a message: its task, or else its whole reply. */
export type Acceptance =
  | {
      agent: string;
      taskId: string;
      contextId: string;
      /** The delegation has `headers`, which only its runs know. */
      hasHeaders?: boolean;
    }
  | { taskId?: undefined; message: Message };

/** What a delegation needs of a client. */
export interface RemoteAgent {
  name: string;
  hasCredentials: boolean;
  stream(input: MessageInput, options: SendOptions): AsyncGenerator<StreamResponse, void>;
  /** Subscribes, and waits for an agent that is away as a broken stream does. */
  rejoin(taskId: string, options: CallOptions): AsyncGenerator<StreamResponse, void>;
  get(taskId: string, options: CallOptions): Promise<Task>;
  cancel(taskId: string, options: CallOptions): Promise<Task>;
}
