import { isJsonObject } from '@a2a/protocol';
import { callable, count, isSchema, skillOptions, text } from '@a2a/server';
import type { Type } from '@nestjs/common';
import type { Schema, TaskContext } from 'nest-a2a';
import { z } from 'zod';
import { callOptions, modelOptions } from '../models/model.options.js';
import { mcpServerOptions } from '../tools/mcp/mcp-server.options.js';

const memory = z.strictObject({ tasks: count.max(1000).default(20), characters: count.default(24_000) });

/** Every option of a skill, and those of its model. */
export const llmSkillOptions = skillOptions.safeExtend({
  model: modelOptions,
  /** The system prompt, or a function that gives it for each turn. */
  instructions: z
    .union([text, callable<(task: TaskContext) => string | Promise<string>>()], 'must be text or a function')
    .optional(),
  ...callOptions,
  /** Providers whose `@AgentTool` methods the model may call. */
  tools: z.array(callable<Type>()).default([]),
  /** MCP servers, by a name of your choice. */
  mcp: z.record(text, mcpServerOptions).default({}),
  /** Agents that the model may hand work to, by their names in `A2aClientModule`. */
  remoteAgents: z.array(text).default([]),
  /** Lets the model ask the caller. Some models refuse any tool, so unless set it is on only beside other tools. */
  askUser: z.boolean().optional(),
  /** Makes the answer a data artifact that meets this schema, which may also be a plain JSON Schema. */
  output: z
    .custom<Schema | Record<string, unknown>>((value) => isSchema(value) || isJsonObject(value), 'must be a schema')
    .optional(),
  /** How much of the context's earlier tasks the model is shown. */
  memory: z.union([z.literal(false), memory], 'must be { tasks, characters } or false').prefault({}),
  /** Model calls in one turn. The last is told to answer without tools. */
  maxModelCalls: count.default(20),
  /** Where a tool's result is cut. */
  maxToolResultCharacters: count.default(50_000),
});

export type LlmSkillOptions = z.input<typeof llmSkillOptions>;
export type LlmSkillSettings = z.output<typeof llmSkillOptions>;
