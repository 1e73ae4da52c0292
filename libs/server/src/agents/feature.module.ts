import { Module, type DynamicModule, type FactoryProvider, type ModuleMetadata } from '@nestjs/common';
import { z } from 'zod';
import { namedAgentOptions } from '../options/agent.options.js';
import { checked } from '../options/schema-types.js';
import { AgentDefinitions } from './agent-definitions.js';

const featureOptions = z.strictObject({ agents: z.array(namedAgentOptions) });

export type A2aFeatureOptions = z.input<typeof featureOptions>;

export interface A2aFeatureAsyncOptions extends Pick<ModuleMetadata, 'imports'> {
  inject?: FactoryProvider['inject'];
  useFactory: FactoryProvider<A2aFeatureOptions>['useFactory'];
}

/** Holds a feature module's agents, and nothing of the engine. */
@Module({})
export class A2aFeatureModule {
  static of(options: A2aFeatureOptions): DynamicModule {
    return { module: A2aFeatureModule, providers: [{ provide: AgentDefinitions, useValue: definitionsOf(options) }] };
  }

  static ofFactory({ imports, inject, useFactory }: A2aFeatureAsyncOptions): DynamicModule {
    const definitions: FactoryProvider = {
      provide: AgentDefinitions,
      inject,
      useFactory: async (...injected) => definitionsOf(await useFactory(...injected)),
    };
    return { module: A2aFeatureModule, imports, providers: [definitions] };
  }
}

function definitionsOf(options: A2aFeatureOptions): AgentDefinitions {
  return new AgentDefinitions(checked(featureOptions, options, 'A2aModule.forFeature options').agents);
}
