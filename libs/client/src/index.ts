export * from './plain.js';
export { A2aClientModule, type A2aClientModuleAsyncOptions } from './module/a2a-client.module.js';
export { clientModuleOptions, type A2aClientModuleOptions } from './module/client-module.options.js';
export { getAgentToken, InjectAgent } from './module/inject-agent.decorator.js';
export { RemoteAgents } from './module/remote-agents.js';
