import type { ProtocolVersion } from '@a2a/protocol';
import type { ConfigurableModuleAsyncOptions } from '@nestjs/common';
import type { AgentOptions, NamedAgentOptions } from './agent-options.interface.js';
import type { AuthOptions } from './auth-options.interface.js';
import type { BindingOptions } from './binding-options.interface.js';
import type { ConsoleOptions } from './console-options.interface.js';
import type { DatabaseOptions } from './database-options.interface.js';
import type { LimitOptions } from './limit-options.interface.js';
import type { MetricsOptions } from './metrics-options.interface.js';
import type { PushOptions } from './push-options.interface.js';
import type { RetentionOptions } from './retention-options.interface.js';

export interface A2aModuleOptions {
  /** The default agent, which answers at `path`. */
  agent: AgentOptions;
  /** Further agents, each at `<path>/<id>`. @default [] */
  agents?: NamedAgentOptions[];
  /** How callers are identified: `{ bearer }`, `{ apiKeys }`, `{ jwt }`, `{ guards, caller }`, a function or `'anonymous'`. */
  auth: AuthOptions;
  /** Where the endpoints are mounted, below the app's global prefix. @default '/a2a' */
  path?: string;
  /** The URL at which callers reach `path`, for the card and for signatures. @default the one that the request used */
  publicUrl?: string;
  /** The protocol versions to serve. @default all */
  versions?: ProtocolVersion[];
  /** Which bindings are served beside JSON-RPC. @default all */
  bindings?: BindingOptions;
  /** Signs the cards. It needs `publicUrl`. @default false */
  signCards?: boolean;
  /** Treats all anonymous callers as one person, who may list every task. @default false */
  singleUser?: boolean;
  /** Applied to the module's controllers, such as the app's `@Public()`. @default [] */
  controllerDecorators?: ClassDecorator[];
  /** A page at `<path>/console` for trying skills and, with `{ operator }`, for looking into tasks. @default false */
  console?: ConsoleOptions;
  /**
   * Where tasks are kept: a `postgres://` URL, `'host'` for the database of the app's DataSource, `'embedded'`, or an
   * object. It must be set in production, and in an app that has a DataSource.
   *
   * @default 'embedded'
   */
  database?: DatabaseOptions;
  /** A Redis URL for the queues, or `false` for Postgres. @default the app's BullModule connection, or else Postgres */
  redis?: string | false;
  /** An `api` process runs no queued work, and a `worker` serves no A2A endpoints. Both need Postgres. @default 'all' */
  role?: 'all' | 'api' | 'worker';
  /** Durable tasks that one worker runs at once, over all skills. @default 200 */
  workerConcurrency?: number;
  /** How long running tasks may go on after shutdown begins. @default 8000 */
  shutdownGraceMs?: number;
  /** The pause between keep-alive comments on a stream. @default 15_000 */
  keepAliveMs?: number;
  /**
   * Encrypts stored signing keys and webhook credentials, and has at least 16 characters. Of several, the first encrypts
   * and all decrypt. Production needs one, or `false` to store them in the clear.
   *
   * @default none
   */
  secret?: string | string[] | false;
  /** Private keys, as PEM or JWK. The first of each kind signs, and all are published. @default [] (keys are generated) */
  signingKeys?: (string | Record<string, unknown>)[];
  /** How notifications are delivered to callers' webhooks, or `false` to take and notify none. @default {} */
  push?: PushOptions | false;
  /** Prometheus metrics, which need prom-client. `true` serves them at /metrics. @default false */
  metrics?: boolean | MetricsOptions;
  /** Logs a line whenever a task is created, asks, is answered, is queued again or ends. @default false */
  logTasks?: boolean;
  /** Bounds on what a request or a task may cost. @default {} */
  limits?: LimitOptions;
  /** How long tasks and their events are kept. @default {} */
  retention?: RetentionOptions;
}

/** What `useClass` and `useExisting` of `A2aModule.forRootAsync()` name. */
export interface A2aOptionsFactory {
  createA2aOptions(): A2aModuleOptions | Promise<A2aModuleOptions>;
}

export interface A2aModuleAsyncOptions extends ConfigurableModuleAsyncOptions<A2aModuleOptions, 'createA2aOptions'> {}
