import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Controller, Get, Post, Body, Module, VersioningType } from '@nestjs/common';
import { A2aModule, A2aService, type AgentCard } from 'nest-a2a';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { message, outputOf, RpcCaller } from '../../support/index.js';
import { BillingModule } from '../../examples/agents/billing.module.js';
import { ADAPTERS } from '../bindings/fixtures.js';

@Controller()
class HostController {
  @Post('orders')
  order(@Body() body: object) {
    return body;
  }

  @Get('orders/tasks')
  tasks() {
    return ['own'];
  }
}

@Module({
  imports: [
    A2aModule.forFeatureAsync({
      useFactory: async () => ({ agents: [{ id: 'late', name: 'Late', description: 'd' }] }),
    }),
  ],
  providers: [skill('wait', () => 'late', { agent: 'late' })],
})
class LateModule {}

describe.each(ADAPTERS)('several agents at the root of %s', (adapter) => {
  let app: TestApp;
  beforeAll(async () => {
    app = await startApp({
      adapter,
      imports: [BillingModule, LateModule],
      controllers: [HostController],
      providers: [skill('echo', (text) => text)],
      options: { path: '/' },
    });
  });
  afterAll(() => app.close());

  it.each([
    ['', 'hi'],
    ['/rpc', 'hi'],
    ['/default', 'hi'],
    ['/default/rpc', 'hi'],
    ['/billing', 'Invoice hi is paid'],
    ['/billing/rpc', 'Invoice hi is paid'],
    ['/late', 'late'],
  ])('answers at %j', async (path, output) => {
    expect(outputOf(await new RpcCaller(app.url + path).send('hi'))).toBe(output);
  });

  it.each(['agent-card.json', 'agent.json'])('gives each its own %s', async (name) => {
    const cardAt = async (path: string) =>
      (await (await fetch(`${app.url}${path}/.well-known/${name}`)).json()) as AgentCard;
    expect(await cardAt('')).toMatchObject({ name: 'Test', url: app.url, skills: [{ id: 'echo' }] });
    expect(await cardAt('/billing')).toMatchObject({
      name: 'Billing',
      url: `${app.url}/billing`,
      skills: [{ id: 'lookup' }],
    });
  });

  it('lets the tenant select an agent, unless the path names another', async () => {
    const { task } = await app.rpc.call<any>('SendMessage', { ...message('7'), tenant: 'billing' });
    expect(outputOf(await new RpcCaller(`${app.url}/billing`).get(task.id))).toBe('Invoice 7 is paid');
    expect((await app.app.get(A2aService).asHost('test', { agent: 'billing' }).get(task.id)).id).toBe(task.id);
    const refusal = (path: string, tenant: string) =>
      new RpcCaller(app.url + path).refusal('GetTask', { id: task.id, tenant });
    expect(await refusal('', 'nobody')).toMatchObject({ code: -32602, message: expect.stringContaining('tenant') });
    expect(await refusal('/late', 'billing')).toMatchObject({ code: -32602 });
  });

  it("leaves the host's routes, and those that nobody has, alone", async () => {
    const post = (path: string) => new RpcCaller(app.url + path).post('{"n":1}');
    expect(await (await post('/orders')).json()).toEqual({ n: 1 });
    expect(await (await fetch(`${app.url}/orders/tasks`)).json()).toEqual(['own']);
    for (const path of ['/nobody', '/nobody/rpc', '/messages', '/messageboard'])
      expect((await post(path)).status).toBe(404);
  });
});

describe('names that collide', () => {
  const agent = (id: string) => ({ id, name: id, description: 'd' });

  @Controller('tasks')
  class TasksController {
    @Get('mine')
    mine() {
      return ['own'];
    }
  }

  it.each(['rpc', 'WS', 'events', 'tasks', 'console', 'metrics'])('stop the boot for an agent named %s', async (id) => {
    await expect(startApp({ options: { agents: [agent(id)] } })).rejects.toThrow(
      /agents\.0\.id: is the name of one of the routes/,
    );
  });

  it('stop the boot for two agents with one id', async () => {
    const setup = { imports: [BillingModule], options: { agents: [agent('BILLING')] } };
    await expect(startApp(setup)).rejects.toThrow(/"BILLING" and "Billing" both have the id/);
  });

  it("stop the boot for a route of the host's", async () => {
    await expect(startApp({ controllers: [TasksController], options: { path: '/' } })).rejects.toThrow(
      /GET \/tasks\/mine of TasksController .* bindings\.rest/,
    );
    const orders = { controllers: [HostController], options: { path: '/', agents: [agent('orders')] } };
    await expect(startApp(orders)).rejects.toThrow(/POST \/orders of HostController/);
  });

  it.each([
    ['the binding is off', { rest: false }, undefined, '/tasks/mine'],
    ["the host's is versioned", {}, '1', '/v1/tasks/mine'],
  ])('do not where %s', async (_case, bindings, defaultVersion, path) => {
    const app = await startApp({
      controllers: [TasksController],
      options: { path: '/', bindings },
      configure: (host) => host.enableVersioning({ type: VersioningType.URI, defaultVersion }),
    });
    try {
      expect(await (await fetch(app.url + path)).json()).toEqual(['own']);
    } finally {
      await app.close();
    }
  });
});
