import { PROTOCOL_VERSIONS } from '@a2a/protocol';
import { z } from 'zod';
import { agentOptions, namedAgentOptions } from './agent.options.js';
import { authOptions } from './auth.options.js';
import { bindingOptions } from './binding.options.js';
import { consoleOptions } from './console.options.js';
import { databaseOptions } from './database.options.js';
import { metricsOptions } from './metrics.options.js';
import { pushOptions, secrets, signingKeys } from './push.options.js';
import { count, httpUrl, timerMs } from './schema-types.js';

const MIB = 2 ** 20;
const MINUTE = 60_000;

const limits = z.strictObject({
  bodyBytes: count.max(256 * MIB).default(16 * MIB),
  jsonDepth: count.max(1000).default(100),
  /** Parts in one message. */
  parts: count.default(1000),
  /** Characters in a task, context or message id. */
  idLength: count.max(512).default(256),
  /** What one task may produce over all of its turns. */
  outputBytes: count.max(256 * MIB).default(64 * MIB),
  /** Running time of one turn of a plain skill. */
  turnMs: timerMs.default(15 * MINUTE),
  durableTurnMs: timerMs.default(24 * 60 * MINUTE),
  /** Tasks that one process runs at once. */
  runningTasks: count.default(10_000),
  /** Requests and streams in flight on one WebSocket. */
  socketRequests: count.default(1000),
});

const retention = z.strictObject({
  /** Deletes tasks this long after they end. They are kept for ever unless this is set. */
  endedMs: count.optional(),
  /** Fails tasks that have waited this long for an answer. They wait for ever unless this is set. */
  waitingMs: count.optional(),
  /** How long a task's single events are kept for streams to resume from. */
  eventsMs: count.default(15 * MINUTE),
});

const fields = z.strictObject({
  /** The default agent. */
  agent: agentOptions,
  /** Further agents, each at `<path>/<id>`. */
  agents: z.array(namedAgentOptions).default([]),
  auth: authOptions,
  /** Where the endpoints are mounted, below the app's global prefix. */
  path: z
    .string()
    .regex(/^[\w\-.~/]*$/, 'must be a plain path, such as /a2a')
    .default('/a2a'),
  /** The URL at which callers reach `path`. Unless set, the card gives the one that it was asked for under. */
  publicUrl: httpUrl.optional(),
  /** The protocol versions to serve. */
  versions: z
    .array(z.enum(PROTOCOL_VERSIONS))
    .min(1)
    .default([...PROTOCOL_VERSIONS])
    .transform((chosen) => PROTOCOL_VERSIONS.filter((version) => chosen.includes(version))),
  bindings: bindingOptions,
  /** Signs the cards. It needs `publicUrl`. */
  signCards: z.boolean().default(false),
  /** Treats all anonymous callers as one person, who may list every task. */
  singleUser: z.boolean().default(false),
  /** Applied to the module's controllers, such as the app's `@Public()`. */
  controllerDecorators: z.array(z.custom<ClassDecorator>((value) => typeof value === 'function')).default([]),
  /** A page at `<path>/console` for trying skills and, behind an operator check, for looking into tasks. */
  console: consoleOptions,
  database: databaseOptions,
  /** A Redis URL for the queues. Unless set, they use the app's BullModule connection, or else Postgres. */
  redis: z
    .union([z.string().regex(/^rediss?:\/\//, 'must be a redis:// URL'), z.literal(false)], 'must be a URL or false')
    .optional(),
  /** An `api` process runs no queued work, and a `worker` serves no A2A endpoints. */
  role: z.enum(['all', 'api', 'worker']).default('all'),
  /** Durable tasks that one worker runs at once, over all skills. */
  workerConcurrency: count.default(200),
  /** How long running tasks may go on after shutdown begins. */
  shutdownGraceMs: z.union([z.literal(0), timerMs]).default(8000),
  keepAliveMs: timerMs.default(15_000),
  /**
   * Encrypts stored signing keys and webhook credentials. Of several, the first encrypts and all decrypt. Production
   * needs one, or `false` to store them in the clear.
   */
  secret: secrets.optional(),
  /** Private keys to sign with, in place of generated ones. The first of each kind signs, and all are published. */
  signingKeys: signingKeys.default([]),
  push: pushOptions.prefault({}),
  /** Prometheus metrics, which need prom-client. `true` serves them at /metrics. */
  metrics: metricsOptions,
  /** Logs a line whenever a task is created, asks, is answered, is queued again or ends. */
  logTasks: z.boolean().default(false),
  limits: limits.prefault({}),
  retention: retention.prefault({}),
});

export const moduleOptions = fields
  .refine(({ role, database }) => role === 'all' || Boolean(database.url ?? database.dataSource), {
    path: ['role'],
    error:
      "'api' and 'worker' need a Postgres server that they share, and the embedded database serves one process. " +
      "Set `database` (DATABASE_URL), or use the role 'all'",
  })
  .refine(({ secret }) => secret !== undefined || process.env.NODE_ENV !== 'production', {
    path: ['secret'],
    error:
      "is required in production, to encrypt stored signing keys and callers' webhook credentials. " +
      'Set it (A2A_SECRET) to 16 or more random characters, or to false to store them in the clear',
  });

export type A2aModuleOptions = z.input<typeof moduleOptions>;

/** The options, checked and with their defaults filled in. */
export type Settings = z.output<typeof moduleOptions>;
export const SETTINGS = Symbol('A2A settings');
