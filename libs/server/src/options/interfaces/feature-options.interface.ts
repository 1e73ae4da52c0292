import type { ConfigurableModuleAsyncOptions } from '@nestjs/common';
import type { NamedAgentOptions } from './agent-options.interface.js';

export interface A2aFeatureOptions {
  /** The feature module's agents, each at `<path>/<id>`. */
  agents: NamedAgentOptions[];
}

/** What `useClass` and `useExisting` of `A2aModule.forFeatureAsync()` name. */
export interface A2aFeatureOptionsFactory {
  createA2aFeatureOptions(): A2aFeatureOptions | Promise<A2aFeatureOptions>;
}

export interface A2aFeatureAsyncOptions extends ConfigurableModuleAsyncOptions<
  A2aFeatureOptions,
  'createA2aFeatureOptions'
> {}
