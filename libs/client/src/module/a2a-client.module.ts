import { ConfigurableModuleBuilder, Module, type DynamicModule } from '@nestjs/common';
import type { A2aClientModuleAsyncOptions, A2aClientModuleOptions } from './client-module-options.interface.js';
import { CLIENT_OPTIONS } from './client-module.options.js';
import { getAgentToken } from './inject-agent.decorator.js';
import { RemoteAgents } from './remote-agents.js';
import { stepCleanupProvider } from './step-cleanup.provider.js';

const { ConfigurableModuleClass } = new ConfigurableModuleBuilder<A2aClientModuleOptions>({
  optionsInjectionToken: CLIENT_OPTIONS,
})
  .setClassMethodName('forRoot')
  .setFactoryMethodName('createA2aClientOptions')
  .build();

/** Provides a client for each named agent. None is contacted at boot. */
@Module({ providers: [RemoteAgents, stepCleanupProvider], exports: [RemoteAgents, stepCleanupProvider] })
export class A2aClientModule extends ConfigurableModuleClass {
  static override forRoot(options: A2aClientModuleOptions): DynamicModule {
    return A2aClientModule.forRootAsync({ names: Object.keys(options.agents), useFactory: () => options });
  }

  /** Takes the options from `useFactory`, `useClass` or `useExisting`. */
  static override forRootAsync({ names = [], ...options }: A2aClientModuleAsyncOptions): DynamicModule {
    const { providers = [], ...module } = super.forRootAsync(options);
    const clients = names.map((name) => ({
      provide: getAgentToken(name),
      inject: [RemoteAgents],
      useFactory: (agents: RemoteAgents) => agents.get(name),
    }));
    return { ...module, global: true, providers: [...providers, ...clients], exports: clients };
  }
}
