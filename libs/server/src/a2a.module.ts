import { Module, type DynamicModule, type FactoryProvider, type ModuleMetadata } from '@nestjs/common';
import { A2aFeatureModule, type A2aFeatureAsyncOptions, type A2aFeatureOptions } from './agents/feature.module.js';
import { BINDING_CONTROLLERS, BindingsModule } from './bindings/bindings.module.js';
import { CONTROLLERS, ownCopyOf } from './bindings/http/controller-routes.js';
import { ConsoleModule } from './console/console.module.js';
import { OperatorController } from './console/operator/operator.controller.js';
import { EngineHooksModule } from './engine/engine-hooks.module.js';
import { HealthModule } from './health/health.module.js';
import { moduleOptions, SETTINGS, type A2aModuleOptions } from './options/module.options.js';
import { checked } from './options/schema-types.js';
import { ServiceModule } from './service/service.module.js';
import { SkillQueueModule, type SkillQueueOptions } from './service/skill-queues.js';
import { TelemetryModule } from './telemetry/telemetry.module.js';

export interface A2aModuleAsyncOptions extends Pick<ModuleMetadata, 'imports'> {
  inject?: FactoryProvider['inject'];
  useFactory: FactoryProvider<A2aModuleOptions>['useFactory'];
}

@Module({
  imports: [BindingsModule, ConsoleModule, EngineHooksModule, HealthModule, ServiceModule, TelemetryModule],
  exports: [BindingsModule, HealthModule, ServiceModule],
})
export class A2aModule {
  static forRoot(options: A2aModuleOptions): DynamicModule {
    return A2aModule.forRootAsync({ useFactory: () => options });
  }

  static forRootAsync({ imports, inject, useFactory }: A2aModuleAsyncOptions): DynamicModule {
    const controllers = [...BINDING_CONTROLLERS, OperatorController].map(ownCopyOf);
    const settings: FactoryProvider = {
      provide: SETTINGS,
      inject,
      useFactory: async (...injected) => checked(moduleOptions, await useFactory(...injected), 'A2aModule options'),
    };
    const providers = [settings, { provide: CONTROLLERS, useValue: controllers }];
    return { module: A2aModule, global: true, imports, controllers, providers, exports: providers };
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
}
