import { checked } from '@a2a/server';
import type { FactoryProvider } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { llmSkillOptions, type LlmSkillOptions } from './llm-skill.options.js';
import { LlmSkill } from './llm.skill.js';

export interface LlmSkillAsyncOptions {
  inject?: FactoryProvider['inject'];
  useFactory: FactoryProvider<LlmSkillOptions>['useFactory'];
}

/** A provider of a skill that a language model carries out. */
export function llmSkill(options: LlmSkillOptions): FactoryProvider {
  return llmSkillAsync({ useFactory: () => options });
}

export function llmSkillAsync({ inject = [], useFactory }: LlmSkillAsyncOptions): FactoryProvider {
  return {
    provide: Symbol('llmSkill'),
    inject: [ModuleRef, ...inject],
    useFactory: async (moduleRef: ModuleRef, ...injected: unknown[]) => {
      const options = await useFactory(...injected);
      return new LlmSkill(checked(llmSkillOptions, options, `options of the LLM skill "${options?.id}"`), moduleRef);
    },
  };
}
