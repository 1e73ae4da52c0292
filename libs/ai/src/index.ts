export { llmRouter } from './llm.router.js';
export type {
  ModelCallOptions,
  ModelEndpointOptions,
  ModelObject,
  ModelOptions,
} from './models/model-options.interface.js';
export type { TokenUsage } from './models/token-usage.js';
export type { LlmRouterOptions } from './router-options.interface.js';
export type {
  LlmSkillAsyncOptions,
  LlmSkillOptions,
  LlmSkillOptionsFactory,
  MemoryOptions,
} from './skill/llm-skill-options.interface.js';
export { llmSkill, llmSkillAsync } from './skill/llm-skill.provider.js';
export { AgentTool, type ToolOptions } from './tools/agent-tool.decorator.js';
export type { McpServerOptions } from './tools/mcp/mcp-server-options.interface.js';
