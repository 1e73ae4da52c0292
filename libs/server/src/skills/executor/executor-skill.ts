import { isWaiting, readEvent } from '@a2a/protocol';
import { Logger } from '@nestjs/common';
import { SkillDefinition } from '../skill-definition.js';
import type { TaskAborted } from '../skill.error.js';
import type { SkillOptions } from '../skill-options.interface.js';
import type { TaskContext, TurnEnding } from '../task-context.js';
import { EventRelay, type Published } from './event-relay.js';
import { sdkOf, type SdkVersion } from './sdk-forms.js';

/** An `AgentExecutor` of @a2a-js/sdk. Its types are left open, so that it may come from any copy of the SDK. */
export interface Executor {
  execute(requestContext: never, eventBus: never): Promise<void>;
  cancelTask(taskId: string, eventBus: never): Promise<void>;
}

export interface ExecutorSkillOptions extends SkillOptions {
  /** The version of the SDK that the executor was written for. @default '1' */
  sdk?: SdkVersion;
}

const logger = new Logger('A2aExecutor');

/** Makes a skill of an executor written for the official SDK. Provide the result as any provider's value. */
export function executorSkill({ sdk = '1', ...options }: ExecutorSkillOptions, executor: Executor): SkillDefinition {
  return new SkillDefinition(options, (_input, task) => runTurn(executor, sdk, task));
}

async function runTurn(executor: Executor, version: SdkVersion, task: TaskContext<Published>): Promise<TurnEnding> {
  const sdk = await sdkOf(version);
  const relay = new EventRelay(task);
  const context = sdk.requestContext(task, await relay.taskSoFar(), await referencedBy(task));
  const bus = sdk.newBus();
  task.signal.throwIfAborted();

  let hasEnded = false;
  const ending = await new Promise<TurnEnding>((resolve, reject) => {
    const unfinished = (): void => reject(new Error('The executor finished without a message or a final status'));
    bus.on('finished', unfinished).on('event', (event) => {
      try {
        const ended = relay.show(readEvent(task.serialize(sdk.jsonOf(event))));
        if (ended) resolve(ended);
      } catch (error) {
        reject(error);
      }
    });
    task.signal.addEventListener('abort', () => {
      const reason = task.signal.reason as TaskAborted;
      reject(reason);
      // After a handover the task goes on, so the executor must not take it for canceled.
      if (!hasEnded && reason.kind !== 'handover') void cancel(executor, task.id, bus);
    });
    // An executor for 0.3 may go on publishing after it has returned.
    executor.execute(context as never, bus as never).then(version === '1' ? unfinished : undefined, reject);
  });
  // An executor that fails its own task has nothing left to cancel.
  hasEnded = true;
  if (isWaiting(ending.state)) task.state = relay.published;
  return ending;
}

async function referencedBy(task: TaskContext<Published>): ReturnType<TaskContext['conversation']> {
  const { referenceTaskIds } = task.message;
  return referenceTaskIds?.length
    ? (await task.conversation(100)).filter(({ id }) => referenceTaskIds.includes(id))
    : [];
}

async function cancel(executor: Executor, taskId: string, bus: object): Promise<void> {
  try {
    await executor.cancelTask(taskId, bus as never);
  } catch (error) {
    logger.warn(`An executor could not stop task ${taskId}: ${String(error)}`);
  }
}
