export * from './plain.js';
export { A2aClientModule } from './module/a2a-client.module.js';
export type {
  A2aClientModuleAsyncOptions,
  A2aClientModuleOptions,
  A2aClientOptionsFactory,
} from './module/client-module-options.interface.js';
export { getAgentToken, InjectAgent } from './module/inject-agent.decorator.js';
export { RemoteAgents } from './module/remote-agents.js';
