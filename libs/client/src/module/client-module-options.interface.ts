import type { ConfigurableModuleAsyncOptions } from '@nestjs/common';
import type { A2aClientOptions } from '../client.options.js';

export interface A2aClientModuleOptions {
  /** Each agent's URL or options, by its name. */
  agents: Record<string, string | Omit<A2aClientOptions, 'name'>>;
  /** Applied to every agent that does not say otherwise. Credentials belong to one agent, and so are not here. @default none */
  defaults?: Omit<A2aClientOptions, 'name' | 'url' | 'endpoint' | 'auth'>;
}

/** What `useClass` and `useExisting` of `A2aClientModule.forRootAsync()` name. */
export interface A2aClientOptionsFactory {
  createA2aClientOptions(): A2aClientModuleOptions | Promise<A2aClientModuleOptions>;
}

export interface A2aClientModuleAsyncOptions extends ConfigurableModuleAsyncOptions<
  A2aClientModuleOptions,
  'createA2aClientOptions'
> {
  /** The agents that `@InjectAgent` asks for. Nest must know them before the options are made. @default none */
  names?: string[];
}
