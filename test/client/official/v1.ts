import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore, type AgentExecutor } from '@a2a-js/sdk/server';
import { agentCardHandler, jsonRpcHandler, restHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import type { Part } from '@a2a/protocol';
import { Router } from 'express';
import { cancel, respond } from './behaviour.js';

const executor: AgentExecutor = {
  async execute({ taskId, contextId, userMessage, task: earlier }, bus) {
    const { parts } = Message.toJSON(userMessage) as { parts: Part[] };
    for await (const event of respond({ taskId, contextId, parts, continues: Boolean(earlier) })) {
      const { task, message, statusUpdate, artifactUpdate } = event;
      if (task) bus.publish(AgentEvent.task(Task.fromJSON(task)));
      if (message) bus.publish(AgentEvent.message(Message.fromJSON(message)));
      if (statusUpdate) bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(statusUpdate)));
      if (artifactUpdate) bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(artifactUpdate)));
    }
    bus.finished();
  },
  cancelTask: async (taskId) => cancel(taskId),
};

export function v1Agent(url: string, streaming = true): Router {
  const card = AgentCard.fromJSON({
    name: 'Official',
    version: '1',
    supportedInterfaces: [
      { url: `${url}/rpc`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' },
      { url: `${url}/rest`, protocolBinding: 'HTTP+JSON', protocolVersion: '1.0' },
    ],
    capabilities: { streaming, pushNotifications: true },
    skills: [{ id: 'paint', name: 'Paint', description: 'Paints' }],
  });
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
  const options = { requestHandler, userBuilder: UserBuilder.noAuthentication };
  return Router()
    .use(
      '/.well-known/agent-card.json',
      agentCardHandler({ agentCardProvider: async () => AgentCard.toJSON(card) as AgentCard }),
    )
    .use('/rpc', jsonRpcHandler(options))
    .use('/rest', restHandler(options));
}
