import { ConfigurableModuleBuilder, Module, type DynamicModule } from '@nestjs/common';
import { z } from 'zod';
import { namedAgentOptions } from '../options/agent.options.js';
import type { Accepted, Agree, Published } from '../options/agreement.js';
import type { A2aFeatureOptions } from '../options/interfaces/feature-options.interface.js';
import { checked } from '../options/schema-types.js';
import { AgentDefinitions } from './agent-definitions.js';

const featureOptions = z.strictObject({ agents: z.array(namedAgentOptions) });

export type Agreement = Agree<Published<A2aFeatureOptions>, Accepted<typeof featureOptions>>;

const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } = new ConfigurableModuleBuilder<A2aFeatureOptions>({
  moduleName: 'A2aFeature',
})
  .setFactoryMethodName('createA2aFeatureOptions')
  .build();

/** Holds a feature module's agents, and nothing of the engine. */
@Module({ providers: [{ provide: AgentDefinitions, inject: [MODULE_OPTIONS_TOKEN], useFactory: definitionsOf }] })
export class A2aFeatureModule extends ConfigurableModuleClass {
  /** Options that are at hand are checked at once, so that the error's stack shows the module that gave them. */
  static of(options: A2aFeatureOptions): DynamicModule {
    definitionsOf(options);
    return A2aFeatureModule.register(options);
  }
}

function definitionsOf(options: A2aFeatureOptions): AgentDefinitions {
  return new AgentDefinitions(checked(featureOptions, options, 'A2aModule.forFeature options').agents);
}
