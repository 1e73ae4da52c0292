import { textOfArtifacts, type StreamResponse, type Task } from '@a2a/protocol';
import {
  AgentRegistry,
  asJson,
  BindingSettings,
  callerOf,
  databaseOptions,
  Engine,
  EngineSettings,
  StorageSettings,
  MemoryBudget,
  TaskService,
  WebhookSettings,
} from '@a2a/server';
import type { INestApplicationContext } from '@nestjs/common';
import {
  A2aService,
  type AnswerOptions,
  type Content,
  type Identity,
  type SendOptions,
  type TaskClient,
} from 'nest-a2a';
import { StepCrashes } from './step-crashes.js';

export interface TestAgentOptions {
  /** Who sends the messages. @default 'tester', with no scopes */
  caller?: string | Identity;
  /** The id of the agent. @default the default agent */
  agent?: string;
}

/** The text of a task's artifacts, one line each. */
export function outputText({ artifacts }: Task): string {
  return textOfArtifacts(artifacts);
}

/** Runs a module's skills on the real engine, with a database in memory, and opens no port. */
export class TestAgent {
  private readonly client: TaskClient;
  private readonly crashes: StepCrashes;

  private constructor(
    private readonly app: INestApplicationContext,
    private readonly options: TestAgentOptions,
  ) {
    this.client = this.as(options.caller ?? 'tester');
    this.crashes = new StepCrashes(app);
  }

  /** Takes a compiled module that has not been initialized. Whatever database and Redis it names are left untouched. */
  static async start(app: INestApplicationContext, options: TestAgentOptions = {}): Promise<TestAgent> {
    if (app.get(Engine).phase !== 'starting') {
      throw new Error('TestAgent.start() must come in place of init(), so that it can choose the database');
    }
    Object.assign(app.get(StorageSettings), {
      database: databaseOptions.parse({ embedded: 'memory://' }),
      redis: false,
    });
    Object.assign(app.get(EngineSettings), { shutdownGraceMs: 0 });
    // A worker runs every kind of skill, and serves no endpoint.
    for (const settings of [StorageSettings, EngineSettings, WebhookSettings, BindingSettings])
      app.get<{ role: string }>(settings).role = 'worker';
    return new TestAgent(await app.init(), options);
  }

  /** Resolves when the turn has ended, unless `wait` is false. */
  send(content: Content, options?: SendOptions): Promise<Task> {
    return this.client.send(content, options);
  }

  answer(taskId: string, content: Content, options?: AnswerOptions): Promise<Task> {
    return this.client.answer(taskId, content, options);
  }

  get(taskId: string): Promise<Task> {
    return this.client.get(taskId);
  }

  cancel(taskId: string): Promise<Task> {
    return this.client.cancel(taskId);
  }

  /** Every event of any caller's task, from its creation. Waits for the end of a turn that is under way. */
  async events(taskId: string): Promise<StreamResponse[]> {
    const agent = this.app.get(AgentRegistry).select(undefined, this.options.agent);
    const caller = { ...callerOf({ id: 'host' }), kind: 'host' as const };
    const tasks = this.app.get(TaskService);
    const stream = await this.app
      .get(MemoryBudget)
      .lend('host', {}, (memory) =>
        tasks.subscribe({ agent, caller, version: '1.0', memory, lastEventId: '1' }, { id: taskId }),
      );
    const events: StreamResponse[] = [];
    for await (const batch of stream) events.push(...batch.map(({ event }) => asJson(event)));
    return events;
  }

  as(caller: string | Identity): TaskClient {
    return this.app.get(A2aService).as(caller, this.options);
  }

  asHost(actor?: string | Identity): TaskClient {
    return this.app.get(A2aService).asHost(actor, this.options);
  }

  /** The next run to finish this step dies once its result is stored. */
  crashAfterStep(step: string): void {
    this.crashes.planned.push({ step, moment: 'after' });
  }

  /** The next run to do this step's work dies before its result is stored, so the work is done again. */
  crashDuringStep(step: string): void {
    this.crashes.planned.push({ step, moment: 'during' });
  }

  /** Closes the module. Throws if a crash never happened, since its test has then shown nothing. */
  async close(): Promise<void> {
    await this.app.close();
    const missed = this.crashes.planned.map(({ step }) => `"${step}"`);
    if (missed.length > 0) throw new Error(`A crash was planned, but no run reached the step ${missed.join(', ')}`);
  }
}
