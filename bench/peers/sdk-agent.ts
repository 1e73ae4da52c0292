import { AgentCard } from '@a2a-js/sdk';
import { DefaultRequestHandler, InMemoryTaskStore, type User } from '@a2a-js/sdk/server';
import { DatabasePushNotificationStore, DatabaseTaskStore } from '@a2a-js/sdk/server/database';
import { jsonRpcHandler } from '@a2a-js/sdk/server/express';
import { A2AService, grpcService } from '@a2a-js/sdk/server/grpc';
import { Server, ServerCredentials } from '@grpc/grpc-js';
import express from 'express';
import { Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';
import { TOKEN } from '../callers/http.js';
import { sdkExecutor } from './sdk-executor.js';

const { PORT, GRPC_PORT, DATABASE_URL, PUSH } = process.env;

// The SDK logs each notification that it sends, which is not the work being compared.
console.info = () => {};

const card = AgentCard.fromJSON({
  name: 'SDK',
  description: 'The official SDK, for comparison',
  version: '1',
  supportedInterfaces: ['JSONRPC', 'GRPC'].map((protocolBinding) => ({
    url: '/',
    protocolBinding,
    protocolVersion: '1.0',
  })),
  // With this on, the SDK looks for configs at every event, so it is on only where webhooks are measured.
  capabilities: { streaming: true, pushNotifications: Boolean(PUSH) },
});

const database =
  DATABASE_URL &&
  new Kysely({ dialect: new PostgresDialect({ pool: new pg.Pool({ connectionString: DATABASE_URL }) }) });
const tasks = database ? new DatabaseTaskStore(database) : new InMemoryTaskStore();
const configs = database && PUSH ? new DatabasePushNotificationStore(database) : undefined;
const requestHandler = new DefaultRequestHandler(card, tasks, sdkExecutor, undefined, configs);

async function userOf(authorization: unknown): Promise<User> {
  if (authorization !== `Bearer ${TOKEN}`) throw new Error('Wrong token');
  return { isAuthenticated: true, userName: 'bench' };
}

if (GRPC_PORT) {
  const server = new Server();
  server.addService(
    A2AService,
    grpcService({ requestHandler, userBuilder: (call) => userOf(call.metadata.get('authorization')[0]) }),
  );
  server.bindAsync(`127.0.0.1:${GRPC_PORT}`, ServerCredentials.createInsecure(), () => {});
}

express()
  .get('/health/ready', (_request, response) => void response.end())
  .use(express.json({ limit: '16mb' }))
  .use(jsonRpcHandler({ requestHandler, userBuilder: (request) => userOf(request.headers.authorization) }))
  .listen(Number(PORT), '127.0.0.1');
