import {
  file,
  parts,
  SkillError,
  type A2aModuleOptions,
  type Part,
  type Stored,
  type Task,
  type TaskContext,
} from 'nest-a2a';
import { z } from 'zod';
import { skill, startApp, type TestApp } from '../support/app.js';
import { LOOPBACK, type TestDatabase } from '../support/index.js';

/** What a run showed its callers just before its database was dumped. */
export interface Shown {
  dumpedAt: string;
  webhookUrl: string;
  /** The notification that the webhook was refusing. */
  pending: { id: string; body: string };
  keys: object;
  tasks: Record<string, Task>;
}

export const AWKWARD = 'it\'s "quoted" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n';

export const EVERY_PART: Part[] = [
  { text: AWKWARD, mediaType: 'text/plain', metadata: { [AWKWARD]: 1 } },
  { data: { z: [null, 1.5e-7, { $: 'date' }], a: AWKWARD } },
  { raw: 'AP8nXA==', filename: "o'dd.bin", mediaType: 'application/octet-stream' },
  { url: 'https://files.example/a%20b?c=d&e', filename: 'ü.pdf', mediaType: 'application/pdf' },
];

/** The tokens and the secret are throwaway, as are the signing keys that the secret encrypts in the dump. */
const OPTIONS: Partial<A2aModuleOptions> = {
  auth: { bearer: { ada: 'throwaway-token-of-ada', bob: 'throwaway-token-of-bob' } },
  secret: 'a throwaway secret, for tests only',
  push: { allowHosts: [LOOPBACK] },
};

export interface AgentSetup {
  role?: A2aModuleOptions['role'];
  /** Where the skills `hold` and `import` wait. */
  hold?(this: void, task: TaskContext): Promise<unknown>;
  onStep?(this: void, task: TaskContext, name: string): void;
}

/** The agent that made the dump. Its skills must stay able to go on with the tasks in there. */
export function startAgent(storage: TestDatabase, setup: AgentSetup = {}): Promise<TestApp> {
  const { role = 'all', hold, onStep } = setup;

  function order(item: string, task: TaskContext): unknown {
    const answers = (task.state.answers ?? []) as unknown[];
    task.state.answers = task.answer ? [...answers, task.answer.data ?? task.answer.text] : answers;
    task.state.since ??= new Date(0);
    if (task.turn === 1) return task.inputRequired('Which colour?');
    if (task.turn === 2) return task.inputRequired('How many?', z.object({ count: z.number().int() }));
    return { item, answers: task.state.answers, since: (task.state.since as Date).getTime() };
  }

  async function* importRows(_text: string, task: TaskContext): AsyncGenerator<string> {
    const step = <T>(name: string, work: () => T): Promise<Stored<T>> =>
      task.step(name, () => {
        onStep?.(task, name);
        return work();
      });
    const { at, bytes } = await step('load', () => ({ at: new Date(86_400_000), bytes: Buffer.from([0, 255, 39]) }));
    yield `${at.toISOString()} ${bytes.toString('hex')} `;
    await step(AWKWARD, () => task.emit(AWKWARD));
    await hold?.(task);
    yield await step('finish', () => 'done');
  }

  const providers = [
    skill('echo', (_text, task) => parts(...task.message.parts, file(Buffer.from([0, 1, 254]))), { default: true }),
    skill('order', order),
    skill('login', (_text, task) => (task.answer ? 'Welcome' : task.authRequired('Sign in first'))),
    skill('reject', (_text, task) => task.reject(AWKWARD)),
    skill('fail', () => Promise.reject(new SkillError(AWKWARD))),
    skill('hold', (_text, task) => hold?.(task)),
    skill('import', importRows, { durable: true, concurrency: 1 }),
  ];
  return startApp({ storage, providers, options: { role, ...OPTIONS } });
}
