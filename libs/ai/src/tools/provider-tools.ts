import { serializerOptionsOn } from '@a2a/server';
import type { Type } from '@nestjs/common';
import { MetadataScanner, type ModuleRef } from '@nestjs/core';
import { SkillError } from 'nest-a2a';
import { describedSchema, problemsOf } from '../described-schema.js';
import { AGENT_TOOL, type ToolOptions } from './agent-tool.decorator.js';
import { NO_INPUT, type Tool, type ToolSource } from './tool.js';

type Method = (...parameters: unknown[]) => unknown;

/** The `@AgentTool` methods of a provider. */
export async function providerTools(provider: Type, moduleRef: ModuleRef): Promise<ToolSource> {
  const instance = moduleRef.get<Record<string, Method>>(provider, { strict: false });
  // From the class, so that a test's stand-in for the provider keeps its tools.
  const prototype = provider.prototype as Record<string, Method>;
  const tools: Tool[] = [];
  for (const method of new MetadataScanner().getAllMethodNames(prototype)) {
    const options = Reflect.getMetadata(AGENT_TOOL, prototype[method]) as ToolOptions | undefined;
    if (!options) continue;
    const input = options.input && (await describedSchema(options.input, `The input of ${provider.name}.${method}`));
    tools.push({
      name: options.name ?? method,
      description: options.description,
      jsonSchema: input?.jsonSchema ?? NO_INPUT,
      serializerOptions: serializerOptionsOn([prototype[method], provider]),
      async run(given, task, step) {
        const verdict = input ? await input.check(given, 'arguments') : { value: {} };
        if ('violations' in verdict) throw new SkillError(problemsOf(verdict.violations));
        return instance[method](verdict.value, task, step);
      },
    });
  }
  if (tools.length === 0) throw new Error(`${provider.name} is listed in tools, but has no @AgentTool method`);
  return { name: provider.name, tools: () => tools };
}
