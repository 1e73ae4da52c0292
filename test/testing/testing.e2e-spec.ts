import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { Test } from '@nestjs/testing';
import { A2aModule, TaskState, textOf } from 'nest-a2a';
import { A2aTestingModule, outputText, TestAgent } from 'nest-a2a/testing';
import { skill } from '../support/app.js';
import { InvoiceService, InvoiceSkills } from '../examples/existing-service/invoice.skills.js';
import { RefundSkills, StaffGuard } from '../examples/existing-service/refund.skills.js';

describe('InvoiceSkills', () => {
  let agent: TestAgent;

  beforeAll(async () => {
    const moduleRef = await Test.createTestingModule({
      imports: [A2aTestingModule.forRoot()],
      providers: [InvoiceSkills, InvoiceService],
    }).compile();
    agent = await TestAgent.start(moduleRef);
  }, 60_000);

  afterAll(() => agent.close());

  it('finds an invoice', async () => {
    const task = await agent.send('2041');
    expect(outputText(task)).toBe('Invoice 2041 is paid');
  });

  afterEach(() => void vi.restoreAllMocks());

  it('checks no invoice twice after a crash', async () => {
    const check = vi.spyOn(InvoiceService.prototype, 'check');
    agent.crashAfterStep('Q1-1');
    const task = await agent.send({ quarter: 'Q1' }, { skillId: 'audit' });
    expect(outputText(task)).toBe('Q1-1 is sound. Q1-2 is sound. ');
    expect(check).toHaveBeenCalledTimes(2);
  });

  it('repeats the step that a crash interrupts', async () => {
    const check = vi.spyOn(InvoiceService.prototype, 'check');
    agent.crashDuringStep('Q1-2');
    const task = await agent.send({ quarter: 'Q1' }, { skillId: 'audit' });
    expect(outputText(task)).toBe('Q1-1 is sound. Q1-2 is sound. ');
    expect(check.mock.calls.map(([row]) => row.id)).toEqual(['Q1-1', 'Q1-2', 'Q1-2']);
  });
});

describe("a TestAgent on the application's own options", () => {
  let agent: TestAgent;
  let start: () => Promise<TestAgent>;
  const unwound = vi.fn();

  beforeAll(async () => {
    const production = A2aModule.forRoot({
      agent: { name: 'Billing', description: 'Bills' },
      auth: { bearer: { ann: 'secret' } },
      database: 'postgres://127.0.0.1:1/none',
      redis: 'redis://127.0.0.1:1',
      role: 'api',
    });
    const providers = [
      RefundSkills,
      skill('ask', (_, task) => (task.answer ? task.answer.text : task.inputRequired('Which?')), { durable: true }),
      skill('wait', () => new Promise(() => {})),
      skill('plain', (_, task) => task.step('only', () => 1).finally(unwound)),
      skill('secret', (_, task) => task.caller.id, { scopes: ['audit'] }),
    ];
    const moduleRef = await Test.createTestingModule({ imports: [production], providers })
      .overrideGuard(StaffGuard)
      .useValue({ canActivate: () => true })
      .compile();
    start = () => TestAgent.start(moduleRef);
    agent = await start();
  });
  afterAll(() => agent.close().catch(() => {}));

  it('answers a question and reads the events of both turns', async () => {
    const { id } = await agent.send('hi', { skillId: 'ask' });
    await agent.answer(id, 'this', { wait: false });
    const said = (await agent.events(id)).map(
      ({ task, statusUpdate, artifactUpdate }) =>
        (task ?? statusUpdate)?.status.state ?? textOf(artifactUpdate!.artifact),
    );
    const { Submitted, Working, InputRequired, Completed } = TaskState;
    expect(said).toEqual([Submitted, Working, InputRequired, Submitted, Working, 'this', Completed]);
  });

  it('cancels', async () => {
    const { id } = await agent.send('hi', { skillId: 'wait', wait: false });
    await agent.cancel(id);
    expect((await agent.get(id)).status.state).toBe(TaskState.Canceled);
  });

  it('fails a plain skill that crashes, without unwinding it', async () => {
    agent.crashAfterStep('only');
    const { status } = await agent.send('hi', { skillId: 'plain' });
    expect([status.state, textOf(status.message!)]).toEqual([TaskState.Failed, expect.stringMatching(/interrupted/)]);
    expect(unwound).not.toHaveBeenCalled();
  });

  it('keeps to scopes', async () => {
    await expect(agent.send('hi', { skillId: 'secret' })).rejects.toMatchObject({ reason: 'PERMISSION_DENIED' });
    const auditor = agent.as({ id: 'bo', scopes: ['audit'] });
    expect(outputText(await auditor.send('hi', { skillId: 'secret' }))).toBe('bo');
  });

  it('takes an overridden guard', async () => {
    const bo = agent.as({ id: 'bo', claims: { username: 'bo' } });
    expect(outputText(await bo.send('2041', { skillId: 'refund' }))).toBe('bo refunded 2041');
  });

  it('refuses a module that is already running', () => expect(start()).rejects.toThrow('in place of init()'));

  it('says on closing that a crash never happened', async () => {
    agent.crashAfterStep('misspelt');
    await expect(agent.close()).rejects.toThrow('no run reached the step "misspelt"');
  });
});
