import { DIALECTS, type StreamResponse, type Task } from '@a2a/protocol';
import { asJson } from '../content.js';
import type { TaskContext } from '../task-context.js';

export type SdkVersion = '1' | '0.3';

interface Bus {
  on(name: 'event', listener: (event: unknown) => void): Bus;
  on(name: 'finished', listener: () => void): Bus;
}

/** How one line of the SDK says requests and events. */
export interface SdkForms {
  newBus(): Bus;
  requestContext(task: TaskContext<object>, earlier: Task | undefined, references: Task[]): object;
  /** The event as JSON, but for the executor's own values in it. */
  jsonOf(event: unknown): unknown;
}

export async function sdkOf(version: SdkVersion): Promise<SdkForms> {
  // One after the other, since Jest cannot link two imports at once that share a module.
  const model = await import('@a2a-js/sdk');
  const server = await import('@a2a-js/sdk/server');
  const newBus = (): Bus => new server.DefaultExecutionEventBus();
  const callContextOf = ({ caller, extensions }: TaskContext<object>): InstanceType<typeof server.ServerCallContext> =>
    new server.ServerCallContext({
      user: { isAuthenticated: caller.kind !== 'anonymous', userName: caller.id },
      requestedExtensions: extensions,
      requestedVersion: version === '1' ? '1.0' : version,
    });

  if (version === '0.3') {
    const write = (event: StreamResponse): unknown => asJson(DIALECTS['0.3'].writeEvent(event, false)[0]);
    return {
      newBus,
      jsonOf: (event) => event,
      requestContext: (task, earlier, references) => ({
        userMessage: write({ message: task.message }),
        taskId: task.id,
        contextId: task.contextId,
        task: earlier && write({ task: earlier }),
        referenceTasks: references.map((reference) => write({ task: reference })),
        context: callContextOf(task),
      }),
    };
  }
  return {
    newBus,
    jsonOf(event) {
      const { kind, data } = event as { kind: never; data: never };
      return model.StreamResponse.toJSON({ payload: { $case: kind, value: data } });
    },
    requestContext(task, earlier, references) {
      const { message, metadata, acceptedOutputModes } = task;
      return new server.RequestContext(
        model.SendMessageRequest.fromJSON({ message, metadata, configuration: { acceptedOutputModes } }),
        task.id,
        task.contextId,
        callContextOf(task),
        earlier && model.Task.fromJSON(earlier),
        references.map((reference) => model.Task.fromJSON(reference)),
      );
    },
  };
}
