import { Module, type DynamicModule, type FactoryProvider, type ModuleMetadata, type NestModule } from '@nestjs/common';
import { DiscoveryModule, ModulesContainer } from '@nestjs/core';
import { A2aFeatureModule, type A2aFeatureAsyncOptions, type A2aFeatureOptions } from './agents/feature.module.js';
import { EventsController } from './bindings/events/events.controller.js';
import { CONTROLLERS, ownCopyOf } from './bindings/http/controller-routes.js';
import { HttpMount } from './bindings/http/http-mount.js';
import { JsonRpcController } from './bindings/json-rpc/json-rpc.controller.js';
import { OwnPortBinding } from './bindings/own-port-binding.js';
import { RestController } from './bindings/rest/rest.controller.js';
import { WebSocketController } from './bindings/websocket/websocket.controller.js';
import { OperatorController } from './console/operator/operator.controller.js';
import { A2aHealthIndicator } from './health/a2a.health.js';
import { A2aService } from './service/a2a.service.js';
import { SkillQueueModule, SkillQueues, type SkillQueueOptions } from './service/skill-queues.js';
import { moduleOptions, SETTINGS, type A2aModuleOptions } from './options/module.options.js';
import { checked } from './options/schema-types.js';
import { PROVIDERS } from './providers.js';

export interface A2aModuleAsyncOptions extends Pick<ModuleMetadata, 'imports'> {
  inject?: FactoryProvider['inject'];
  useFactory: FactoryProvider<A2aModuleOptions>['useFactory'];
}

@Module({
  imports: [DiscoveryModule],
  providers: PROVIDERS,
  exports: [A2aService, A2aHealthIndicator, OwnPortBinding, SkillQueues],
})
export class A2aModule implements NestModule {
  /** @internal */
  constructor(
    private readonly http: HttpMount,
    modules: ModulesContainer,
  ) {
    // Nest starts global modules first and stops them last. Skills use the host's providers, so this one is the reverse.
    for (const module of modules.values()) if (module.metatype === A2aModule) module.distance = 0;
  }

  static forRoot(options: A2aModuleOptions): DynamicModule {
    return A2aModule.forRootAsync({ useFactory: () => options });
  }

  static forRootAsync({ imports, inject, useFactory }: A2aModuleAsyncOptions): DynamicModule {
    const controllers = [
      JsonRpcController,
      RestController,
      EventsController,
      WebSocketController,
      OperatorController,
    ].map(ownCopyOf);
    const settings: FactoryProvider = {
      provide: SETTINGS,
      inject,
      useFactory: async (...injected) => checked(moduleOptions, await useFactory(...injected), 'A2aModule options'),
    };
    const providers = [settings, { provide: CONTROLLERS, useValue: controllers }];
    return { module: A2aModule, global: true, imports, controllers, providers };
  }

  /** Declares agents from a feature module. A skill joins one with `@AgentSkill({ agent })`. */
  static forFeature(options: A2aFeatureOptions): DynamicModule {
    return A2aFeatureModule.of(options);
  }

  static forFeatureAsync(options: A2aFeatureAsyncOptions): DynamicModule {
    return A2aFeatureModule.ofFactory(options);
  }

  /** Provides durable skills' BullMQ queues to `@InjectQueue()` of @nestjs/bullmq, as for a dashboard. */
  static registerQueue(...queues: SkillQueueOptions[]): DynamicModule {
    return SkillQueueModule.of(queues);
  }

  configure(): void {
    this.http.configure();
  }
}
