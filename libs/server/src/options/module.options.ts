import { PROTOCOL_VERSIONS } from '@a2a/protocol';
import { z } from 'zod';
import { agentOptions, namedAgentOptions } from './agent.options.js';
import type { Accepted, Agree, Published } from './agreement.js';
import { authOptions } from './auth.options.js';
import { bindingOptions } from './binding.options.js';
import { consoleOptions } from './console.options.js';
import { databaseOptions } from './database.options.js';
import type { A2aModuleOptions } from './interfaces/module-options.interface.js';
import { metricsOptions } from './metrics.options.js';
import { pushOptions, secrets, signingKeys } from './push.options.js';
import { count, httpUrl, timerMs } from './schema-types.js';

const MIB = 2 ** 20;
const MINUTE = 60_000;

const limits = z.strictObject({
  bodyBytes: count.max(256 * MIB).default(16 * MIB),
  jsonDepth: count.max(1000).default(100),
  jsonValues: count.default(1_000_000),
  parts: count.default(1000),
  idLength: count.max(512).default(256),
  inputBytes: count.max(1024 * MIB).default(64 * MIB),
  outputBytes: count.max(256 * MIB).default(64 * MIB),
  turnMs: timerMs.default(15 * MINUTE),
  durableTurnMs: timerMs.default(24 * 60 * MINUTE),
  runningTasks: count.default(10_000),
  memoryBytes: count.min(MIB).optional(),
  stallMs: timerMs.default(30_000),
  overloadMs: timerMs.default(2000),
  socketRequests: count.default(1000),
});

const retention = z.strictObject({
  endedMs: count.optional(),
  waitingMs: count.optional(),
  eventsMs: count.default(15 * MINUTE),
});

const fields = z.strictObject({
  agent: agentOptions,
  agents: z.array(namedAgentOptions).default([]),
  auth: authOptions,
  path: z
    .string()
    .regex(/^[\w\-.~/]*$/, 'must be a plain path, such as /a2a')
    .default('/a2a'),
  publicUrl: httpUrl.optional(),
  versions: z
    .array(z.enum(PROTOCOL_VERSIONS))
    .min(1)
    .default([...PROTOCOL_VERSIONS])
    .transform((chosen) => PROTOCOL_VERSIONS.filter((version) => chosen.includes(version))),
  bindings: bindingOptions,
  signCards: z.boolean().default(false),
  singleUser: z.boolean().default(false),
  controllerDecorators: z.array(z.custom<ClassDecorator>((value) => typeof value === 'function')).default([]),
  console: consoleOptions,
  database: databaseOptions,
  redis: z
    .union([z.string().regex(/^rediss?:\/\//, 'must be a redis:// URL'), z.literal(false)], 'must be a URL or false')
    .optional(),
  role: z.enum(['all', 'api', 'worker']).default('all'),
  workerConcurrency: count.default(200),
  shutdownGraceMs: z.union([z.literal(0), timerMs]).default(8000),
  keepAliveMs: timerMs.default(15_000),
  secret: secrets.optional(),
  signingKeys: signingKeys.default([]),
  push: z
    .union([z.literal(false), pushOptions], 'must be false or an object')
    .prefault({})
    .transform((given) => ({ ...(given || pushOptions.parse({})), isEnabled: given !== false })),
  metrics: metricsOptions,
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
  .refine(
    ({ secret, push, signCards }) =>
      secret !== undefined || !(push.isEnabled || signCards) || process.env.NODE_ENV !== 'production',
    {
      path: ['secret'],
      error:
        "is required in production, to encrypt stored signing keys and callers' webhook credentials. " +
        'Set it (A2A_SECRET) to 16 or more random characters, or to false to store them in the clear',
    },
  );

export type Agreement = Agree<Published<A2aModuleOptions>, Accepted<typeof moduleOptions>>;

/** The options, checked and with their defaults filled in. */
export type Settings = z.output<typeof moduleOptions>;
export const SETTINGS = Symbol('A2A settings');
