import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { A2aService, TaskState } from 'nest-a2a';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { outputOf } from '../../support/index.js';

let agent: TestApp;
let a2a: A2aService;

beforeAll(async () => {
  const providers = [
    skill('approvals', (_text, task) => (task.turn < 3 ? task.inputRequired(`Approval ${task.turn}?`) : 'paid')),
    skill('who', (_text, { caller }) => `${caller.kind} ${caller.id}`),
    skill('on behalf', async (_text, task) => outputOf(await a2a.as(task.caller).send('?', { skillId: 'who' }))),
  ];
  agent = await startApp({ providers });
  a2a = agent.app.get(A2aService);
});
afterAll(() => agent.close());

describe('an answer that names its turn', () => {
  it('counts once, however often it is sent', async () => {
    const { id, status } = await a2a.as('ada').send('pay', { skillId: 'approvals' });
    const options = { turn: status.message!.metadata!.turn as number };
    await Promise.all([1, 2].map(() => a2a.asHost().answer(id, 'yes', options)));
    const again = await a2a.asHost().answer(id, 'yes', options);
    expect(again.status.message).toMatchObject({ parts: [{ text: 'Approval 2?' }], metadata: { turn: 2 } });
    expect((await a2a.asHost().answer(id, 'yes', { turn: 2 })).status.state).toBe(TaskState.Completed);
  });

  it('is refused for any other question', async () => {
    const { id } = await a2a.as('ada').send('pay', { skillId: 'approvals' });
    await a2a.asHost('grace').answer(id, 'yes', { turn: 1 });
    for (const turn of [1, 3]) {
      await expect(a2a.asHost('alan').answer(id, 'yes', { turn })).rejects.toThrow(`The answer is for turn ${turn}`);
    }
    await expect(a2a.asHost().answer(id, 'yes', { turn: NaN })).rejects.toThrow('turn: must be a whole number');
    expect((await a2a.asHost().get(id)).status.state).toBe(TaskState.InputRequired);
  });
});

describe("acting as a task's caller", () => {
  it('keeps the kind of that caller', async () => {
    const tasks = [
      a2a.asHost('ops').send('?', { skillId: 'on behalf' }),
      a2a.as('ops').send('?', { skillId: 'on behalf' }),
      agent.rpc.send('?', { skill: 'on behalf' }),
    ];
    expect((await Promise.all(tasks)).map(outputOf)).toEqual(['host ops', 'identified ops', 'anonymous anonymous']);
  });

  it("never makes the host of a user who has a kind of the application's", async () => {
    const landlord = { id: 'ada', kind: 'host', listings: 3 };
    expect(outputOf(await a2a.as(landlord).send('?', { skillId: 'who' }))).toBe('identified ada');
    expect(() => a2a.as({ id: 'ada', kind: 'host' } as never)).toThrow('part of a caller');
  });
});
