import { isJsonObject } from '@a2a/protocol';
import { callable, count, isSchema, skillOptions, text, type Accepted, type Agree, type Published } from '@a2a/server';
import type { Type } from '@nestjs/common';
import type { Schema, TaskContext } from 'nest-a2a';
import { z } from 'zod';
import { callOptions, modelOptions } from '../models/model.options.js';
import { mcpServerOptions } from '../tools/mcp/mcp-server.options.js';
import type { LlmSkillOptions } from './llm-skill-options.interface.js';

const memory = z.strictObject({ tasks: count.max(1000).default(20), characters: count.default(24_000) });

export const llmSkillOptions = skillOptions.safeExtend({
  model: modelOptions,
  instructions: z
    .union([text, callable<(task: TaskContext) => string | Promise<string>>()], 'must be text or a function')
    .optional(),
  ...callOptions,
  tools: z.array(callable<Type>()).default([]),
  mcp: z.record(text, mcpServerOptions).default({}),
  remoteAgents: z.array(text).default([]),
  askUser: z.boolean().optional(),
  output: z
    .custom<Schema | Record<string, unknown>>((value) => isSchema(value) || isJsonObject(value), 'must be a schema')
    .optional(),
  memory: z.union([z.literal(false), memory], 'must be { tasks, characters } or false').prefault({}),
  maxModelCalls: count.default(20),
  maxToolResultCharacters: count.default(50_000),
});

export type Agreement = Agree<Published<LlmSkillOptions>, Accepted<typeof llmSkillOptions>>;
export type LlmSkillSettings = z.output<typeof llmSkillOptions>;
