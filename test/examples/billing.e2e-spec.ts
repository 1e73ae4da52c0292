import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { dataOf, TaskState, textOf } from 'nest-a2a';
import { startModule } from '../support/app.js';
import { createStorage, message, outputOf, RpcCaller, type TestStorage } from '../support/index.js';
import { BillingModule } from './billing/billing.module.js';

describe("the documentation's billing agent", () => {
  let storage: TestStorage;
  let agent: Awaited<ReturnType<typeof startModule>>;
  let rpc: RpcCaller;
  const quarter = [{ data: { quarter: '2027-Q1' } }];

  beforeAll(async () => {
    storage = await createStorage();
    vi.spyOn(process, 'env', 'get').mockReturnValue({
      ...storage.env,
      STOREFRONT_TOKEN: 'token',
      A2A_PATH: '/billing',
    });
    agent = await startModule({ imports: [BillingModule] });
    rpc = new RpcCaller(`${agent.url}/billing`).as('token');
  });
  afterAll(async () => {
    await agent.close();
    await storage.remove();
    vi.restoreAllMocks();
  });

  it('looks an invoice up, or says that there is none', async () => {
    expect(dataOf((await rpc.send('A-1')).artifacts![0])).toMatchObject({ total: 120 });
    expect(textOf((await rpc.send('Z-9')).status.message!)).toBe('There is no such invoice');
  });

  it('streams a summary of a valid quarter', async () => {
    expect(outputOf(await rpc.send(quarter, { skill: 'summary' }))).toBe('A-1: 120\nA-2: 80\n');
    const refusal = await rpc.refusal('SendMessage', message('{"quarter": "spring"}', { skill: 'summary' }));
    expect(refusal.message).toContain('input.quarter');
  });

  it('exports a file', async () => {
    expect((await rpc.send(quarter, { skill: 'export' })).artifacts).toMatchObject([
      { name: 'invoices', parts: [{ raw: btoa('A-1,120\nA-2,80\n'), filename: '2027-Q1.csv' }] },
    ]);
  });

  it('refunds only when confirmed', async () => {
    const [yes, no] = [await rpc.send('A-2', { skill: 'refund' }), await rpc.send('A-2', { skill: 'refund' })];
    expect((await rpc.refusal('SendMessage', message('maybe', { taskId: yes.id }))).code).toBe(-32602);
    expect(outputOf(await rpc.send('yes', { taskId: yes.id }))).toBe('Refunded 80');
    expect((await rpc.send('no', { taskId: no.id })).status.state).toBe(TaskState.Rejected);
  });
});
