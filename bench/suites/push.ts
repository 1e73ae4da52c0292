import { TaskState, type SendMessageRequest, type StreamResponse } from '@a2a/protocol';
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { listenOnLoopback, LOOPBACK, message, until } from '../../test/support/index.js';
import { JsonRpcCaller } from '../callers/json-rpc.js';
import { compareRates, millisecondsOf, times, type Work } from '../measure.js';
import type { Stage } from '../stage.js';
import { GREETING } from '../works.js';
import { SDK, type Suite } from './suite.js';

const OUTAGE_TASKS = 4000;

export const push: Suite = async (stage, report) => {
  const receiver = await Receiver.start(stage);
  const [allowed, redis] = [{ A2A_PUSH_ALLOW: LOOPBACK }, await stage.redis()];
  const programs = await Promise.all([
    stage.agent({ ...allowed, ...redis.env }),
    stage.agent(allowed),
    stage.sdkOnPostgres({ PUSH: '1' }),
  ]);
  const [onRedis, onPostgres, sdk] = programs.map((program) => new JsonRpcCaller(program));
  const notified =
    (agent: JsonRpcCaller): Work =>
    async () => {
      const { request, arrival } = receiver.expect();
      await Promise.all([agent.send(request), arrival]);
    };

  report.section('Webhooks');
  const rates = await compareRates(
    { redis: notified(onRedis), postgres: notified(onPostgres), sdk: notified(sdk) },
    { callers: 64, afterWarmUp: stage.analyze },
  );
  const title = 'Tasks whose final notification has arrived, 64 callers, queued on';
  report.ratio(`${title} Redis`, 'tasks/s', rates.redis, [SDK, rates.sdk], { atLeast: 1 });
  report.ratio(`${title} Postgres`, 'tasks/s', rates.postgres, [SDK, rates.sdk]);

  for (const isDown of [true, false]) {
    receiver.isDown = isDown;
    await times(OUTAGE_TASKS / 2, () => onRedis.send(receiver.expect().request));
  }
  const catchUpMs = await millisecondsOf(() => until(() => receiver.awaited.size === 0, 120_000).catch(() => {}));
  const arrived = 100 * (1 - receiver.awaited.size / OUTAGE_TASKS);
  report.value('Final states that arrive with the receiver down for the first half of 4,000 tasks', '%', arrived, {
    atLeast: 100,
  });
  report.value('From the last of those sends to the last arrival', 'ms', catchUpMs);
};

/** A webhook that knows each task by its config's token. */
class Receiver {
  readonly awaited = new Map<string, () => void>();
  isDown = false;
  private url = '';

  static async start(stage: Stage): Promise<Receiver> {
    const receiver = new Receiver();
    const server = createServer((request, response) => {
      if (receiver.isDown) return void request.destroy();
      const chunks: Buffer[] = [];
      request.on('data', (chunk: Buffer) => chunks.push(chunk));
      request.on('end', () => {
        response.end();
        receiver.receive(request.headers['x-a2a-notification-token'] as string, Buffer.concat(chunks).toString());
      });
    });
    receiver.url = `http://${LOOPBACK}:${await listenOnLoopback(server)}/`;
    stage.onEnd(() => server.close().closeAllConnections());
    return receiver;
  }

  expect(): { request: SendMessageRequest; arrival: Promise<void> } {
    const token = randomUUID();
    const configuration = { returnImmediately: true, taskPushNotificationConfig: { url: this.url, token } };
    const arrival = new Promise<void>((resolve) => this.awaited.set(token, resolve));
    return { request: message(GREETING, { configuration }), arrival };
  }

  private receive(token: string, body: string): void {
    const { task, statusUpdate } = JSON.parse(body) as StreamResponse;
    if ((task ?? statusUpdate)?.status.state !== TaskState.Completed) return;
    this.awaited.get(token)?.();
    this.awaited.delete(token);
  }
}
