export { A2aTestingModule } from './a2a-testing.module.js';
export { outputText, TestAgent, type TestAgentOptions } from './test-agent.js';
