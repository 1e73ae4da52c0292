import { TaskState, textOf } from '@a2a/protocol';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Controller, ForbiddenException, Get, Injectable, Query, type OnModuleInit } from '@nestjs/common';
import { A2aHealthIndicator, A2aService, type StreamResponse, type Task, type TaskContext } from 'nest-a2a';
import { once } from 'node:events';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { message, outputOf } from '../../support/index.js';
import { Approvals } from '../../examples/approvals/approvals.service.js';
import { ExpenseSkill, Payroll } from '../../examples/approvals/expense.skill.js';

const connected = new Set<string>();

function calendar(_text: string, task: TaskContext) {
  if (connected.has(task.caller.id)) return `Booked for ${task.caller.id}`;
  return task.authRequired(`Sign in at https://calendar.example/authorize?state=${task.id}.${task.turn}`);
}

@Controller('oauth')
class CallbackController {
  constructor(private readonly a2a: A2aService) {}

  // A real application takes the user from its session, and stores the token that it gets for the code.
  @Get('callback')
  async callback(@Query('user') user: string, @Query('state') state: string) {
    connected.add(user);
    const [taskId, turn] = state.split('.');
    await this.a2a.as(user).answer(taskId, 'Signed in', { turn: Number(turn), wait: false });
  }
}

@Injectable()
class Warmup implements OnModuleInit {
  task?: Task;

  constructor(private readonly a2a: A2aService) {}

  async onModuleInit() {
    this.task = await this.a2a.asHost().send('early', { skillId: 'whoami' });
  }
}

const providers = [
  ExpenseSkill,
  Payroll,
  Approvals,
  Warmup,
  skill('calendar', calendar, { durable: true }),
  skill('whoami', (_text, { caller }) => `${caller.kind} ${caller.id} ${caller.scopes.join()}`.trim()),
  skill('forever', (_text, task) => once(task.signal, 'abort'), { durable: true }),
  skill('urgent', (_text, task) =>
    task.inputRequired('Now?', undefined, { from: 'host', deadline: new Date(Date.now() + 50) }),
  ),
];

let agent: TestApp;
let a2a: A2aService;
beforeAll(async () => {
  const auth = { bearer: { ada: 'ada-token', bob: 'bob-token' } };
  agent = await startApp({ providers, controllers: [CallbackController], options: { auth } });
  a2a = agent.app.get(A2aService);
});
afterAll(() => agent.close());

describe('A2aService', () => {
  it('acts as a named caller or as the host, from start-up on', async () => {
    expect(outputOf(agent.app.get(Warmup).task!)).toBe('host host');
    const task = await a2a.as({ id: 'ada', scopes: ['read'] }).send('', { skillId: 'whoami' });
    expect(outputOf(task)).toBe('identified ada read');
    expect(await agent.rpc.as('ada-token').get(task.id)).toEqual(task);
    expect(await a2a.asHost().get(task.id)).toEqual(task);
    await expect(a2a.as('bob').get(task.id)).rejects.toMatchObject({ reason: 'TASK_NOT_FOUND' });
    await expect(a2a.as('host').get(agent.app.get(Warmup).task!.id)).rejects.toMatchObject({
      reason: 'TASK_NOT_FOUND',
    });
    expect(() => a2a.as('')).toThrow('needs');
  });

  it('starts, follows and cancels', async () => {
    const ada = a2a.as('ada');
    const { id } = await ada.send('', { skillId: 'forever', wait: false });
    const events: StreamResponse[] = [];
    for await (const event of ada.follow(id)) {
      if (events.push(event) > 1) continue;
      await expect(a2a.as('bob').cancel(id)).rejects.toMatchObject({ reason: 'TASK_NOT_FOUND' });
      await ada.cancel(id);
    }
    expect(events.at(-1)!.statusUpdate!.status.state).toBe(TaskState.Canceled);
  });

  it('stops following when its signal aborts', async () => {
    const { id } = await a2a.asHost().send('', { skillId: 'calendar' });
    const controller = new AbortController();
    const events = a2a.asHost().follow(id, { signal: controller.signal });
    await events.next();
    const next = events.next();
    controller.abort(new Error('Enough'));
    await expect(next).rejects.toThrow('Enough');
  });

  it('gives the same task for the same message', async () => {
    const send = () => a2a.as('ada').send('', { skillId: 'whoami', messageId: 'order-17' });
    expect((await send()).id).toBe((await send()).id);
  });

  it('continues a task from an OAuth callback', async () => {
    const bob = agent.rpc.as('bob-token');
    const { id, status } = await bob.send('', { skill: 'calendar' });
    expect(status.state).toBe(TaskState.AuthRequired);
    expect((await fetch(`${agent.url}/oauth/callback?user=bob&state=${id}.1`)).status).toBe(200);
    expect(outputOf(await bob.untilState(id, TaskState.Completed))).toBe('Booked for bob');
  });
});

describe('a question for the host', () => {
  const manager = { id: 'grace', isManager: true };
  const claim = () =>
    agent.rpc.as('ada-token').send([{ data: { amount: 120, purpose: 'a train' } }], { skill: 'expense' });

  it('lets a manager approve an expense, and not its requester', async () => {
    const [approvals, { id }] = [agent.app.get(Approvals), await claim()];
    const approval = message([{ data: { approved: true } }], { taskId: id });
    expect((await agent.rpc.as('ada-token').refusal('SendMessage', approval)).message).toContain('not for the caller');
    await expect(a2a.as('ada').answer(id, { approved: true })).rejects.toMatchObject({ reason: 'PERMISSION_DENIED' });
    await expect(approvals.decide({ id: 'ada', isManager: true }, { taskId: id, turn: 1 }, true)).rejects.toThrow(
      ForbiddenException,
    );
    await expect(a2a.asHost().answer(id, { approved: 'maybe' })).rejects.toMatchObject({ reason: 'INVALID_PARAMS' });
    expect(await approvals.pending()).toContainEqual(expect.objectContaining({ taskId: id, turn: 1 }));

    expect(outputOf(await approvals.decide(manager, { taskId: id, turn: 1 }, true))).toBe(
      'Paid 120, approved by grace',
    );
    expect([...agent.app.get(Payroll).payments.values()]).toEqual([{ to: 'ada', amount: 120 }]);
    await expect(approvals.decide(manager, { taskId: id, turn: 1 }, false)).rejects.toMatchObject({
      reason: 'UNSUPPORTED_OPERATION',
    });
  });

  it('tells the requester who declined', async () => {
    const { id } = await claim();
    await agent.app.get(Approvals).decide(manager, { taskId: id, turn: 1 }, false);
    const { status } = await agent.rpc.as('ada-token').get(id);
    expect([status.state, textOf(status.message!)]).toEqual([TaskState.Rejected, 'Declined by grace']);
  });

  it('fails its task at the deadline', async () => {
    const ada = agent.rpc.as('ada-token');
    const { id } = await ada.send('', { skill: 'urgent' });
    expect(textOf((await ada.untilState(id, TaskState.Failed)).status.message!)).toBe('No answer came in time');
  });
});

describe('the health indicators', () => {
  it('are up while the agent runs, and down once it shuts down', async () => {
    const health = agent.app.get(A2aHealthIndicator);
    const statuses = async () =>
      (await Promise.all([health.database('it'), health.queue('it'), health.worker('it')])).map(({ it }) => it.status);
    expect(await statuses()).toEqual(['up', 'up', 'up']);
    await agent.close();
    expect(await statuses()).toEqual(['down', 'down', 'down']);
  });
});
