import { Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import { AgentEvent, type AgentExecutor, type ExecutionEventBus, type RequestContext } from '@a2a-js/sdk/server';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';

/** Knows nothing of nest-a2a. */
@Injectable()
export class GreeterExecutor implements AgentExecutor {
  readonly canceled: string[] = [];

  async execute({ taskId, contextId, userMessage, task, context }: RequestContext, bus: ExecutionEventBus) {
    const text = userMessage.parts[0].content?.value as string;
    const said = (text: string) => ({ messageId: randomUUID(), role: 'ROLE_AGENT', parts: [{ text }] });
    const status = (state: string, text?: string) => {
      const status = { state: `TASK_STATE_${state}`, message: text && said(text) };
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status })));
    };
    const artifact = (artifactId: string, text: string, flags = {}) => {
      const update = { taskId, contextId, artifact: { artifactId, name: 'note', parts: [{ text }] }, ...flags };
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
    };

    if (text === 'who am I') return bus.publish(AgentEvent.message(Message.fromJSON(said(context.user!.userName))));
    const fresh = { id: taskId, contextId, status: { state: 'TASK_STATE_SUBMITTED' }, metadata: { greeting: text } };
    bus.publish(AgentEvent.task(task ?? Task.fromJSON(fresh)));
    status('WORKING', 'Thinking');
    if (text === 'throw') throw new Error('secret detail');
    if (text === 'give up') return;
    if (text === 'decline') return status('REJECTED');
    if (text === 'hang') await new Promise(() => {});
    if (!task) {
      artifact('draft', 'rough', { lastChunk: true });
      artifact('draft', 'fair', { lastChunk: true });
      artifact('aside', '!');
      return status('INPUT_REQUIRED', 'Who is there?');
    }
    artifact('final', `${task.metadata?.greeting} `);
    artifact('final', `${text}, after ${task.artifacts[0].artifactId} and ${task.history.length} messages`, {
      append: true,
      lastChunk: true,
    });
    status('COMPLETED');
  }

  async cancelTask(taskId: string) {
    this.canceled.push(taskId);
  }
}
