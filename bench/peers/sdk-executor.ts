import { TaskState, type Artifact, type Part, type TaskStatus } from '@a2a-js/sdk';
import { AgentEvent, type AgentExecutor } from '@a2a-js/sdk/server';

const statusOf = (state: TaskState): TaskStatus => ({ state, message: undefined, timestamp: new Date().toISOString() });

const textPart = (value: string): Part => ({
  content: { $case: 'text', value },
  filename: '',
  mediaType: '',
  metadata: undefined,
});

const artifactOf = (parts: Part[]): Artifact => ({
  artifactId: 'output',
  name: '',
  description: '',
  parts,
  metadata: undefined,
  extensions: [],
});

/** The probe's `echo` and `count` on the official SDK, with no more events than the probe sends. */
export const sdkExecutor: AgentExecutor = {
  async execute({ taskId, contextId, userMessage }, bus) {
    const address = { taskId, contextId, metadata: undefined };
    const working = statusOf(TaskState.TASK_STATE_WORKING);
    bus.publish(
      AgentEvent.task({
        id: taskId,
        contextId,
        status: working,
        artifacts: [],
        history: [userMessage],
        metadata: undefined,
      }),
    );

    const { skillId, n = 1 } = (userMessage.metadata ?? {}) as { skillId?: string; n?: number };
    const chunks = skillId === 'count' ? Array.from({ length: n }, (_, i) => [textPart(`${i} `)]) : [userMessage.parts];
    for (const [index, parts] of chunks.entries()) {
      const position = { append: index > 0, lastChunk: index === chunks.length - 1 };
      bus.publish(AgentEvent.artifactUpdate({ ...address, artifact: artifactOf(parts), ...position }));
    }

    bus.publish(AgentEvent.statusUpdate({ ...address, status: statusOf(TaskState.TASK_STATE_COMPLETED) }));
    bus.finished();
  },
  async cancelTask() {},
};
