export { llmRouter, llmRouterOptions, type LlmRouterOptions } from './llm.router.js';
export type { ModelObject, ModelOptions } from './models/model.options.js';
export type { TokenUsage } from './models/model.js';
export { llmSkillOptions, type LlmSkillOptions } from './skill/llm-skill.options.js';
export { llmSkill, llmSkillAsync, type LlmSkillAsyncOptions } from './skill/llm-skill.provider.js';
export { AgentTool, type ToolOptions } from './tools/agent-tool.decorator.js';
export type { McpServerOptions } from './tools/mcp/mcp-server.options.js';
