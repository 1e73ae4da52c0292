import { Module, type DynamicModule, type FactoryProvider, type ModuleMetadata } from '@nestjs/common';
import { CLIENT_OPTIONS, type A2aClientModuleOptions } from './client-module.options.js';
import { getAgentToken } from './inject-agent.decorator.js';
import { RemoteAgents } from './remote-agents.js';
import { stepCleanupProvider } from './step-cleanup.provider.js';

export interface A2aClientModuleAsyncOptions extends Pick<ModuleMetadata, 'imports'> {
  /** The agents that `@InjectAgent` asks for. Nest must know them before the factory runs. */
  names?: string[];
  inject?: FactoryProvider['inject'];
  useFactory: FactoryProvider<A2aClientModuleOptions>['useFactory'];
}

/** Provides a client for each named agent. None is contacted at boot. */
@Module({ providers: [RemoteAgents, stepCleanupProvider], exports: [RemoteAgents, stepCleanupProvider] })
export class A2aClientModule {
  static forRoot(options: A2aClientModuleOptions): DynamicModule {
    return A2aClientModule.forRootAsync({ names: Object.keys(options.agents), useFactory: () => options });
  }

  static forRootAsync({ names = [], imports, inject, useFactory }: A2aClientModuleAsyncOptions): DynamicModule {
    const clients = names.map((name) => ({
      provide: getAgentToken(name),
      inject: [RemoteAgents],
      useFactory: (agents: RemoteAgents) => agents.get(name),
    }));
    const providers = [{ provide: CLIENT_OPTIONS, inject, useFactory }, ...clients];
    return { module: A2aClientModule, global: true, imports, providers, exports: clients };
  }
}
