import { checked } from '@a2a/server';
import type { FactoryProvider } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import type { LlmSkillAsyncOptions, LlmSkillOptions, LlmSkillOptionsFactory } from './llm-skill-options.interface.js';
import { llmSkillOptions } from './llm-skill.options.js';
import { LlmSkill } from './llm.skill.js';

type OptionsSource = Required<Pick<LlmSkillAsyncOptions, 'inject' | 'useFactory'>>;

/** A provider of a skill that a language model carries out. */
export function llmSkill(options: LlmSkillOptions): FactoryProvider {
  return llmSkillAsync({ useFactory: () => options });
}

/** The same, with options from `useFactory`, `useClass` or `useExisting`. */
export function llmSkillAsync(asyncOptions: LlmSkillAsyncOptions): FactoryProvider {
  const { inject, useFactory } = sourceOf(asyncOptions);
  return {
    provide: Symbol('llmSkill'),
    inject: [ModuleRef, ...inject],
    useFactory: async (moduleRef: ModuleRef, ...injected: unknown[]) => {
      const options = await useFactory(...injected);
      return new LlmSkill(checked(llmSkillOptions, options, `options of the LLM skill "${options?.id}"`), moduleRef);
    },
  };
}

/** A skill is one provider, and `ConfigurableModuleBuilder` only makes modules. */
function sourceOf({ inject = [], useFactory, useClass, useExisting }: LlmSkillAsyncOptions): OptionsSource {
  if (useFactory) return { inject, useFactory };
  if (useExisting) {
    return { inject: [useExisting], useFactory: (factory: LlmSkillOptionsFactory) => factory.createLlmSkillOptions() };
  }
  if (!useClass) throw new TypeError('llmSkillAsync() needs useFactory, useClass or useExisting');
  return {
    inject: [ModuleRef],
    useFactory: async (moduleRef: ModuleRef) => (await moduleRef.create(useClass)).createLlmSkillOptions(),
  };
}
