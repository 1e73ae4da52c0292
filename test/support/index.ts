export { eventsOf, message, outputOf, RpcCaller, type HeaderValues } from './caller.js';
export { Child, type Exit } from './child.js';
export {
  createDatabase,
  createEmbeddedStorage,
  createStorage,
  hasPostgres,
  type TestDatabase,
  type TestStorage,
} from './database.js';
export { EventStream, type Frame, type RpcError, type RpcReply } from './event-stream.js';
export { installed } from './installed.js';
export { freePort, listenOnLoopback, LOOPBACK } from './loopback.js';
export { hasPgBouncer, startPgBouncer, type PgBouncer } from './pgbouncer.js';
export { canStartPostgres, PostgresCluster, unprivilegedUser } from './postgres-cluster.js';
export { PROBE, Program, SAMPLE_AGENT, type Environment } from './program.js';
export { canStartRedis, createRedis, hasRedis, RedisServer, type TestRedis } from './redis.js';
export { PROMPT_TOKENS, ScriptedModel, TOKEN, type ChatRequest, type ModelReply } from './scripted-model.js';
export { removeFolder, scratchFolder } from './scratch.js';
export { skipUnless } from './skip.js';
export { TcpProxy } from './tcp-proxy.js';
export { gate, until, type Gate } from './until.js';
export { RecordingWebhook, type Delivery, type Responder } from './webhook.js';
