import { parts } from 'nest-a2a';
import { A2aGrpcModule, type A2aGrpcOptions } from 'nest-a2a/grpc';
import { skill, startApp, type AppSetup, type TestApp } from '../../support/app.js';
import { gate, type Gate } from '../../support/index.js';

export const ADAPTERS = ['express', 'fastify'] as const;

export const AUTH = { bearer: { alice: { secret: 'alice', scopes: ['audit'] }, bob: 'bob' } };

const holds = new Map<string, Gate>();

/** Where the skill `hold` waits, by its text. */
export function holdOf(name: string): Gate {
  if (!holds.has(name)) holds.set(name, gate());
  return holds.get(name)!;
}

const SKILLS = [
  skill('echo', (_text, task) => parts(...task.message.parts), { default: true }),
  skill('count', async function* (text) {
    for (let i = 0; i < Number(text); i++) yield `${i} `;
  }),
  skill('hold', async function* (name) {
    yield 'before ';
    await holdOf(name).opened;
    yield 'after';
  }),
  skill('ask', async (text, task) => {
    await task.emit(task.answer?.text ?? text);
    return task.answer ? undefined : task.inputRequired('And?');
  }),
  skill('extensions', (_text, task) => `[${task.extensions.join()}]`),
  skill('reply', (text, task) => task.reply(text)),
  skill('refuse', (_text, task) => task.reject('No')),
  skill('login', (_text, task) => task.authRequired('Log in')),
  skill('audit', () => 'audited', { hidden: true, scopes: ['audit'] }),
  skill('shout', (text) => text.toUpperCase(), { agent: 'shouter' }),
];

/** Two agents on every binding. */
export function startAgents(setup: AppSetup = {}, grpc: Partial<A2aGrpcOptions> = {}): Promise<TestApp> {
  return startApp({
    ...setup,
    imports: [A2aGrpcModule.forRoot({ port: 0, ...grpc }), ...(setup.imports ?? [])],
    providers: [...SKILLS, ...(setup.providers ?? [])],
    options: { agents: [{ id: 'shouter', name: 'Shouter', description: 'Shouts' }], auth: AUTH, ...setup.options },
  });
}
