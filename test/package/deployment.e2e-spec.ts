import { TaskState } from '@a2a/protocol';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  Child,
  createDatabase,
  createRedis,
  installed,
  freePort,
  hasPostgres,
  hasRedis,
  LOOPBACK,
  outputOf,
  removeFolder,
  RpcCaller,
  scratchFolder,
  skipUnless,
  until,
} from '../support/index.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });

interface Service {
  build?: object;
  command: string[];
  environment: Record<string, string>;
  healthcheck?: { test: string[] };
  ports?: { host_ip: string }[];
  container_name?: string;
}

const run = promisify(execFile);
const compose = installed('docker-compose');
const stages = readFileSync('Dockerfile', 'utf8')
  .split(/^FROM /m)
  .slice(1);

// There may be no Docker engine, so the image's files are put together, and its commands run, without one.
skipUnless(Boolean(compose), describe)('the deployment', () => {
  const image = scratchFolder();
  const children: Child[] = [];
  let services: Record<string, Service>;

  const readCompose = (secret: string) =>
    run(compose!, ['--env-file', '/dev/null', 'config', '--format', 'json'], {
      env: { ...process.env, A2A_SECRET: secret },
    });

  beforeAll(async () => {
    const { stdout } = await readCompose(randomUUID());
    ({ services } = JSON.parse(stdout));
  });
  afterAll(async () => {
    await Promise.all(children.map((child) => child.kill()));
    removeFolder(image);
  });

  /** Follows the stage that gathers what the image runs, with this checkout's build for the stage before it. */
  async function gatherImage() {
    const stage = stages.find((text) => text.includes('AS runtime-files'))!;
    for (const [, paths] of stage.matchAll(/^COPY --from=build (.+) \S+$/gm)) {
      for (const path of paths.replaceAll('/app/', '').split(' ')) cpSync(path, join(image, path), { recursive: true });
    }
    for (const [, command] of stage.matchAll(/^RUN (.+)$/gm)) await run('sh', ['-c', command], { cwd: image });
  }

  /** Runs a service's command in its environment, with loopback addresses for the others, until it is healthy. */
  async function up(name: string, addresses: Record<string, string>) {
    const { command, environment, healthcheck } = services[name];
    const imageEnvironment = Object.fromEntries(
      /^ENV (.+)$/m
        .exec(stages.at(-1)!)![1]
        .split(' ')
        .map((pair) => pair.split('=')),
    );
    const env = {
      PATH: process.env.PATH,
      ...imageEnvironment,
      ...environment,
      HOST: LOOPBACK,
      PORT: `${await freePort()}`,
    };
    for (const [variable, address] of Object.entries(addresses)) if (variable in env) env[variable] = address;
    const child = new Child(command[0], command.slice(1), { cwd: image, env });
    children.push(child);
    const [, check, ...args] = healthcheck!.test;
    await child.ready(() => fetch(`http://${LOOPBACK}:${env.PORT}/health/ready`).then(({ ok }) => ok), 120_000);
    await run(check, args, { cwd: image, env });
    return Object.assign(child, { url: `http://${LOOPBACK}:${env.PORT}`, env });
  }

  it('has no secret of its own', () => expect(readCompose('')).rejects.toThrow('A2A_SECRET'));

  it('checks the health of every service, publishes only on loopback, and runs no app as root', () => {
    expect(Object.keys(services)).toEqual(expect.arrayContaining(['postgres', 'redis', 'api', 'worker']));
    expect(Object.values(services).filter(({ healthcheck }) => !healthcheck)).toEqual([]);
    const ports = Object.values(services).flatMap((service) => service.ports ?? []);
    expect(new Set(ports.map((port) => port.host_ip))).toEqual(new Set([LOOPBACK]));
    expect([services.worker.ports, services.worker.container_name]).toEqual([undefined, undefined]);
    expect(stages.at(-1)).toMatch(/^USER node$/m);
  });

  skipUnless(hasPostgres && hasRedis, it)(
    'runs its services and the command line from the files of the image',
    async () => {
      const [database, redis] = await Promise.all([createDatabase(), createRedis(), gatherImage()]);
      try {
        expect(['typescript', 'vitest'].filter((tool) => existsSync(join(image, 'node_modules', tool)))).toEqual([]);
        const addresses: Record<string, string> = { ...database.env, ...redis.env };
        const { bin } = JSON.parse(readFileSync(join(image, 'package.json'), 'utf8'));
        await run('node', [bin['nest-a2a'], 'migrate'], { cwd: image, env: { PATH: process.env.PATH, ...addresses } });
        const [api, first] = await Promise.all([up('api', addresses), up('worker', addresses)]);

        const rpc = new RpcCaller(api.url).as(api.env.A2A_TOKENS.split(':')[1]);
        const expenses = Array.from({ length: 20 }, () => ({ description: 'Train', amount: 45, currency: 'USD' }));
        const { id } = await rpc.start([{ data: { expenses } }], { skill: 'expenses' });
        await until(async () => outputOf(await rpc.get(id)));
        await first.kill();
        await Promise.all([up('worker', addresses), up('listener', { AGENT_URL: api.url })]);
        const lines = outputOf(await rpc.untilState(id, TaskState.Completed))
          .trim()
          .split('\n');
        expect([lines.length, lines.at(-1)]).toEqual([21, 'Total: 900.00 USD']);
      } finally {
        await Promise.all(children.map((child) => child.kill()));
        await Promise.all([database.remove(), redis.remove()]);
      }
    },
  );
});
