import { ConfigurableModuleBuilder, Module, type DynamicModule, type FactoryProvider } from '@nestjs/common';
import { A2aFeatureModule } from './agents/feature.module.js';
import { BINDING_CONTROLLERS, BindingsModule } from './bindings/bindings.module.js';
import { CONTROLLERS, ownCopyOf } from './bindings/http/controller-routes.js';
import { ConsoleModule } from './console/console.module.js';
import { OperatorController } from './console/operator/operator.controller.js';
import { EngineHooksModule } from './engine/engine-hooks.module.js';
import { HealthModule } from './health/health.module.js';
import type { A2aFeatureAsyncOptions, A2aFeatureOptions } from './options/interfaces/feature-options.interface.js';
import type { A2aModuleAsyncOptions, A2aModuleOptions } from './options/interfaces/module-options.interface.js';
import { moduleOptions, SETTINGS } from './options/module.options.js';
import { checked } from './options/schema-types.js';
import { ServiceModule } from './service/service.module.js';
import { SkillQueueModule, type SkillQueueOptions } from './service/skill-queues.js';
import { TelemetryModule } from './telemetry/telemetry.module.js';

const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } = new ConfigurableModuleBuilder<A2aModuleOptions>({
  moduleName: 'A2a',
})
  .setClassMethodName('forRoot')
  .setFactoryMethodName('createA2aOptions')
  .build();

const settings: FactoryProvider = {
  provide: SETTINGS,
  inject: [MODULE_OPTIONS_TOKEN],
  useFactory: (options: unknown) => checked(moduleOptions, options, 'A2aModule options'),
};

@Module({
  imports: [BindingsModule, ConsoleModule, EngineHooksModule, HealthModule, ServiceModule, TelemetryModule],
  exports: [BindingsModule, HealthModule, ServiceModule],
})
export class A2aModule extends ConfigurableModuleClass {
  /** Serves the app's skills as an A2A agent. Import it once, in the root module. */
  static override forRoot(options: A2aModuleOptions): DynamicModule {
    return A2aModule.forRootAsync({ useFactory: () => options });
  }

  /** The same, with options from `useFactory`, `useClass` or `useExisting`. */
  static override forRootAsync(options: A2aModuleAsyncOptions): DynamicModule {
    if (!options.useFactory && !options.useClass && !options.useExisting) {
      throw new TypeError('A2aModule.forRootAsync() needs useFactory, useClass or useExisting');
    }
    const { providers = [], ...module } = super.forRootAsync(options);
    const controllers = [...BINDING_CONTROLLERS, OperatorController].map(ownCopyOf);
    const shared = [settings, { provide: CONTROLLERS, useValue: controllers }];
    return { ...module, global: true, controllers, providers: [...providers, ...shared], exports: shared };
  }

  /** Declares agents from a feature module. A skill joins one with `@AgentSkill({ agent })`. */
  static forFeature(options: A2aFeatureOptions): DynamicModule {
    return A2aFeatureModule.of(options);
  }

  /** The same, with options from `useFactory`, `useClass` or `useExisting`. */
  static forFeatureAsync(options: A2aFeatureAsyncOptions): DynamicModule {
    return A2aFeatureModule.registerAsync(options);
  }

  /** Provides durable skills' BullMQ queues to `@InjectQueue()` of @nestjs/bullmq, as for a dashboard. */
  static registerQueue(...queues: SkillQueueOptions[]): DynamicModule {
    return SkillQueueModule.of(queues);
  }
}
