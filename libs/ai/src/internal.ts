// What the CLI uses of this library. It is no public entry point.
export { llmRouterOptions } from './router.options.js';
export { llmSkillOptions } from './skill/llm-skill.options.js';
