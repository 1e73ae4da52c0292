import type { Metadata, Part, PushConfig } from '@a2a/protocol';

/** Gives a bearer token for each request. `refresh` is true when the agent has just refused the last one. */
export type TokenProvider = (request: { refresh: boolean }) => string | Promise<string>;

export type ClientAuth =
  | {
      /** A bearer token, or a function that gives one for each request. */
      bearer: string | TokenProvider;
    }
  | {
      /** An API key. */
      apiKey: string;
      /** The header that carries it. @default the one that the agent's card names, or else X-API-Key */
      header?: string;
    };

export interface A2aClientOptions {
  /** The agent's base URL, its endpoint, or its card's own URL. */
  url: string;
  /** What errors call the agent. @default the URL's host and path */
  name?: string;
  /** The credentials to present: `{ bearer }` or `{ apiKey }`. @default none */
  auth?: ClientAuth;
  /** Sent with every request. @default none */
  headers?: Record<string, string>;
  /** Speaks only this version. @default the newest that the card offers */
  version?: '1.0' | '0.3';
  /** Uses only this binding. @default the first that the card offers */
  binding?: 'JSONRPC' | 'HTTP+JSON';
  /** Where requests go, for an agent whose card gives an address that cannot be reached from here. @default the card's */
  endpoint?: string;
  /** A webhook that every send registers, if the agent sends notifications. @default none */
  listener?: PushConfig;
  /** The limit for a call with its retries, and for a stream's first event. @default 300_000 (5 minutes) */
  timeoutMs?: number;
  /** How often a failed request is tried again, where that is safe. @default 3 */
  retries?: number;
  /** The agent answers a repeated message with the first one's task, so that any send is safe to retry. @default false */
  detectsRepeats?: boolean;
  /** A stream that is silent for this long is opened again. @default 60_000 */
  idleTimeoutMs?: number;
  /** How long a broken stream keeps trying to reach the agent. @default 120_000 (2 minutes) */
  reconnectForMs?: number;
  /** How long the card is kept. @default 300_000 (5 minutes) */
  cardTtlMs?: number;
  /** Makes the requests, for a proxy or client certificates. @default the global fetch */
  fetch?: typeof fetch;
}

export interface CallOptions {
  /** Stops waiting. The remote task goes on until it is canceled. @default none */
  signal?: AbortSignal;
  /** The limit for this call. On a stream it covers the whole stream. @default the client's, and none for a whole stream */
  timeoutMs?: number;
  /** Sent with this call, beside the client's. @default none */
  headers?: Record<string, string>;
}

/** A message's text, or its parts. */
export type MessageInput = string | Part[];

export interface SendOptions extends CallOptions {
  /** The skill that should take the message. @default the agent's choice */
  skillId?: string;
  /** Answers this waiting task. @default none, so a new task begins */
  taskId?: string;
  /** The conversation that the message belongs to. @default the agent's choice */
  contextId?: string;
  /** What the agent can recognise a repeat by. @default a random id */
  messageId?: string;
  /** Sent with the message. @default none */
  metadata?: Metadata;
  /** The URIs of extensions to activate. @default none */
  extensions?: string[];
  /** Earlier tasks that the message refers to. @default none */
  referenceTaskIds?: string[];
  /** The media types that you prefer in the result. @default any */
  acceptedOutputModes?: string[];
  /** How many of its latest messages the returned task has. @default the agent's choice */
  historyLength?: number;
  /** Returns the task as soon as it exists, instead of when it ends or asks. @default false */
  returnImmediately?: boolean;
  /** A webhook for this task, or `false` for none. @default the client's */
  listener?: PushConfig | false;
}
