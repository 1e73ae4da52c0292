import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { notifying } from '../webhooks/receiver.js';
import {
  Child,
  createDatabase,
  freePort,
  hasPostgres,
  LOOPBACK,
  RecordingWebhook,
  removeFolder,
  RpcCaller,
  scratchFolder,
  skipUnless,
  until,
  type Environment,
  type TestDatabase,
} from '../../support/index.js';

const [TRACE, CALLER_SPAN] = ['0af7651916cd43dd8448eb211c80319c', 'b7ad6b7169203331'];

const valuesOf = (attributes: any[]) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

skipUnless(hasPostgres, describe)('the standalone server, with an OTLP endpoint', () => {
  const servers: Child[] = [];
  const folder = scratchFolder();
  let [collector, webhook]: RecordingWebhook[] = [];
  let database: TestDatabase;
  let [apiUrl, workerUrl]: string[] = [];

  const received = (path: string) =>
    collector.deliveries.filter((each) => each.path === path && each.headers['content-type'] === 'application/json');

  const spans = () =>
    received('/v1/traces')
      .flatMap(({ body }) => JSON.parse(body).resourceSpans)
      .flatMap(({ resource, scopeSpans }) =>
        scopeSpans[0].spans.map((span: any) => ({
          ...span,
          service: valuesOf(resource.attributes)['service.name'],
          attributes: valuesOf(span.attributes),
        })),
      );

  async function serve(url: string, env: Environment) {
    const server = new Child(process.execPath, [resolve('dist/apps/cli/src/main.js'), 'serve'], {
      env: {
        ...database.env,
        A2A_CONFIG: join(folder, 'config.json'),
        HOST: LOOPBACK,
        PORT: new URL(url).port,
        OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
        OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
        OTEL_BSP_SCHEDULE_DELAY: '50',
        OTEL_SERVICE_NAME: env.A2A_ROLE,
        ...env,
      },
    });
    servers.push(server);
    await server.ready(async () => (await fetch(`${url}/health/ready`, { method: 'HEAD' })).ok);
  }

  beforeAll(async () => {
    [collector, webhook, database] = await Promise.all([
      RecordingWebhook.start(),
      RecordingWebhook.start(),
      createDatabase(),
    ]);
    [apiUrl, workerUrl] = [`http://${LOOPBACK}:${await freePort()}`, `http://${LOOPBACK}:${await freePort()}`];
    const config = {
      auth: 'anonymous',
      push: { allowHosts: [LOOPBACK] },
      remoteAgents: { echo: `${apiUrl}/echo` },
      agents: {
        front: { description: 'Relays', module: resolve('dist/test/server/telemetry/relay.skills.js') },
        echo: { description: 'Echoes', echo: true },
      },
    };
    writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
    await Promise.all([
      serve(apiUrl, { A2A_ROLE: 'api', OTEL_EXPORTER_OTLP_METRICS_PROTOCOL: 'http/protobuf' }),
      serve(workerUrl, { A2A_ROLE: 'worker', PROMETHEUS_METRICS: 'true' }),
    ]);
    const caller = new RpcCaller(apiUrl).with({ traceparent: `00-${TRACE}-${CALLER_SPAN}-01` });
    await caller.send('private words', notifying({ url: `${webhook.url}private-path` }));
    await webhook.received(({ body }) => body.includes('COMPLETED'));
  });
  afterAll(async () => {
    await Promise.all(servers.map((server) => server.kill()));
    await Promise.all([collector.close(), webhook.close(), database.remove()]);
    removeFolder(folder);
  });

  it("follows the caller's trace through the queue, the worker, its step, another agent and the webhook", async () => {
    const pathOf = (span: any): string => {
      const parent = spans().find(({ spanId }) => spanId === span.parentSpanId);
      return `${parent ? pathOf(parent) : span.parentSpanId} > ${span.name} (${span.service})`;
    };
    const request = `${CALLER_SPAN} > a2a send (api)`;
    const step = `${request} > a2a turn relay (worker) > a2a step (worker)`;
    const expected = [
      request,
      `${request} > a2a queue relay (worker)`,
      `${request} > a2a turn relay (worker)`,
      step,
      `${step} > a2a send (api)`,
      `${step} > a2a send (api) > a2a turn echo (api)`,
      `${request} > a2a webhook (worker)`,
    ];
    await until(() => expect(new Set(spans().map(pathOf))).toEqual(new Set(expected)) ?? true);
    expect(new Set(spans().map(({ traceId }) => traceId))).toEqual(new Set([TRACE]));
    expect(webhook.deliveries.at(-1)!.headers.traceparent).toContain(TRACE);
    expect(spans().find(({ name }) => name === 'a2a turn relay').attributes).toMatchObject({
      'a2a.agent': 'front',
      'a2a.skill': 'relay',
      'a2a.outcome': 'completed',
    });
    expect(JSON.stringify(spans())).not.toContain('private');
  });

  it('serves Prometheus only where it is asked to, in any role', async () => {
    const text = await (await fetch(`${workerUrl}/metrics`)).text();
    expect(text).toContain('a2a_tasks_total{agent="front",skill="relay",outcome="completed"} 1');
    expect(text).toContain('process_cpu_seconds_total');
    expect((await fetch(`${apiUrl}/metrics`, { method: 'HEAD' })).status).toBe(404);
  });

  it('exports its metrics, at the latest as it stops', async () => {
    await Promise.all(servers.map((server) => server.kill('SIGTERM')));
    expect(received('/v1/metrics').at(-1)!.body).toContain('a2a_queue_wait_seconds');
    const protobuf = collector.deliveries.find(({ headers }) => headers['content-type'] === 'application/x-protobuf');
    expect(protobuf!.body).toContain('a2a_requests_total');
  });
});
