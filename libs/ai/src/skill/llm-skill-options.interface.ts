import type { FactoryProvider, Type } from '@nestjs/common';
import type { Schema, SkillOptions, TaskContext } from 'nest-a2a';
import type { ModelCallOptions } from '../models/model-options.interface.js';
import type { McpServerOptions } from '../tools/mcp/mcp-server-options.interface.js';

export interface LlmSkillOptions extends SkillOptions, ModelCallOptions {
  /** The system prompt, or a function that gives it for each turn. @default none */
  instructions?: string | ((task: TaskContext) => string | Promise<string>);
  /** Providers whose `@AgentTool` methods the model may call. @default [] */
  tools?: Type[];
  /** MCP servers whose tools the model may call, by names of your choice. @default {} */
  mcp?: Record<string, McpServerOptions>;
  /** Agents that the model may hand work to, by their names in `A2aClientModule`. @default [] */
  remoteAgents?: string[];
  /** Lets the model ask the caller. @default on only beside other tools, since some models refuse any tool */
  askUser?: boolean;
  /** Makes the answer a data artifact that meets this schema, which may also be a plain JSON Schema. @default none */
  output?: Schema | Record<string, unknown>;
  /** How much of the context's earlier tasks the model is shown, or `false` for nothing. @default {} */
  memory?: false | MemoryOptions;
  /** Model calls in one turn. The last is told to answer without tools. @default 20 */
  maxModelCalls?: number;
  /** Where a tool's result is cut. @default 50_000 */
  maxToolResultCharacters?: number;
}

export interface MemoryOptions {
  /** How many of the latest tasks are shown, up to 1,000. @default 20 */
  tasks?: number;
  /** How much of their text is shown in all. @default 24_000 */
  characters?: number;
}

/** What `useClass` and `useExisting` of `llmSkillAsync()` name. */
export interface LlmSkillOptionsFactory {
  createLlmSkillOptions(): LlmSkillOptions | Promise<LlmSkillOptions>;
}

/** Set one of `useFactory`, `useClass` and `useExisting`. */
export interface LlmSkillAsyncOptions {
  /** Gives the options. @default none */
  useFactory?: FactoryProvider<LlmSkillOptions>['useFactory'];
  /** The providers that `useFactory` is called with. @default none */
  inject?: FactoryProvider['inject'];
  /** A class that gives the options. It is made for this skill alone, and gets no lifecycle hooks. @default none */
  useClass?: Type<LlmSkillOptionsFactory>;
  /** A provider that gives the options. @default none */
  useExisting?: Type<LlmSkillOptionsFactory>;
}
