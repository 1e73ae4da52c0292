import { DIALECTS, isActive, readEvent } from '@a2a/protocol';
import type { AgentCard } from 'a2a-sdk-0.3';
import {
  DefaultRequestHandler,
  InMemoryTaskStore,
  type AgentExecutionEvent,
  type AgentExecutor,
} from 'a2a-sdk-0.3/server';
import { agentCardHandler, jsonRpcHandler, restHandler, UserBuilder } from 'a2a-sdk-0.3/server/express';
import { Router } from 'express';
import { cancel, respond } from './behaviour.js';

const executor: AgentExecutor = {
  async execute({ taskId, contextId, userMessage, task }, bus) {
    const { parts } = readEvent(userMessage).message!;
    for await (const event of respond({ taskId, contextId, parts, continues: Boolean(task) })) {
      // In 0.3 a task that goes on is not announced again.
      if (task && event.task) continue;
      const final = event.statusUpdate !== undefined && !isActive(event.statusUpdate.status.state);
      bus.publish(DIALECTS['0.3'].writeEvent(event, final)[0] as AgentExecutionEvent);
    }
    bus.finished();
  },
  cancelTask: async (taskId) => cancel(taskId),
};

export function v0_3Agent(url: string): Router {
  const card: AgentCard = {
    name: 'Official',
    description: '',
    version: '1',
    protocolVersion: '0.3.0',
    url: `${url}/rpc`,
    additionalInterfaces: [{ url: `${url}/rest`, transport: 'HTTP+JSON' }],
    capabilities: { streaming: true, pushNotifications: true },
    defaultInputModes: [],
    defaultOutputModes: [],
    skills: [{ id: 'paint', name: 'Paint', description: 'Paints', tags: [] }],
  };
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
  return Router()
    .use('/.well-known/agent-card.json', agentCardHandler({ agentCardProvider: requestHandler }))
    .use('/rest', restHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }))
    .use('/rpc', jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
}
