import { Module, type BeforeApplicationShutdown, type NestModule } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { AuthModule } from '../auth/auth.module.js';
import { CardsModule } from '../cards/cards.module.js';
import { EngineModule } from '../engine/engine.module.js';
import { StorageModule } from '../storage/storage.module.js';
import { WebhooksModule } from '../webhooks/webhooks.module.js';
import { BindingSettings } from './bindings.settings.js';
import { DetachedGate } from './detached-gate.js';
import { Dispatcher } from './dispatcher.js';
import { EventsController } from './events/events.controller.js';
import { AgentPaths } from './http/agent-paths.js';
import { AppRoutes } from './http/app-routes.js';
import { BodyReader } from './http/body.reader.js';
import { CardRoutes } from './http/card.routes.js';
import { HttpGate } from './http/http-gate.js';
import { HttpMount } from './http/http-mount.js';
import { HttpPaths } from './http/http-paths.js';
import { JwksRoutes } from './http/jwks.routes.js';
import { Shedder } from './http/shedder.js';
import { SseGateway } from './http/sse.gateway.js';
import { SWAGGER_EXCLUSION } from './http/swagger-exclusion.js';
import { JsonRpcController } from './json-rpc/json-rpc.controller.js';
import { JsonRpcDispatcher } from './json-rpc/json-rpc.dispatcher.js';
import { Operations } from './operations.js';
import { OwnPortBinding } from './own-port-binding.js';
import { RequestMemory } from './request-memory.js';
import { RestController } from './rest/rest.controller.js';
import { WebSocketController } from './websocket/websocket.controller.js';
import { WebSocketGateway } from './websocket/websocket.gateway.js';

/** The application's copies of these are made by `A2aModule`. */
export const BINDING_CONTROLLERS = [JsonRpcController, RestController, EventsController, WebSocketController];

const SHARED = [
  BindingSettings,
  Dispatcher,
  HttpGate,
  HttpPaths,
  JsonRpcDispatcher,
  OwnPortBinding,
  RequestMemory,
  SseGateway,
  WebSocketGateway,
];
const OWN = [AgentPaths, AppRoutes, BodyReader, CardRoutes, DetachedGate, HttpMount, JwksRoutes, Operations, Shedder];

/** Frames requests and replies: JSON-RPC, REST, server-sent events and WebSockets. */
@Module({
  imports: [AgentsModule, AuthModule, CardsModule, EngineModule, StorageModule, WebhooksModule],
  providers: [...SHARED, ...OWN, SWAGGER_EXCLUSION],
  exports: SHARED,
})
export class BindingsModule implements NestModule, BeforeApplicationShutdown {
  constructor(
    private readonly http: HttpMount,
    private readonly sse: SseGateway,
    private readonly sockets: WebSocketGateway,
  ) {}

  configure(): void {
    this.http.configure();
  }

  /** By now the engine has ended every stream. */
  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all([this.sse.close(), this.sockets.close()]);
  }
}
