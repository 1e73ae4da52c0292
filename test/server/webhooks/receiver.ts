import { readEvent, TaskFold, type StreamResponse, type Task, type TaskState } from '@a2a/protocol';
import { createLocalJWKSet, decodeJwt, jwtVerify, type JSONWebKeySet, type JWTVerifyResult } from 'jose';
import { RecordingWebhook, until, type Delivery, type Responder } from '../../support/index.js';

export const signatureOf = ({ headers }: Delivery): string => headers['a2a-notification-signature'] as string;
export const idOf = (delivery: Delivery): string => decodeJwt(signatureOf(delivery)).jti!;

export const answering =
  (status: number, headers = {}): Responder =>
  (_delivery, response) =>
    response.writeHead(status, headers).end();

export async function keysOf(agentUrl: string): Promise<JSONWebKeySet> {
  return (await (await fetch(`${agentUrl}/.well-known/jwks.json`)).json()) as JSONWebKeySet;
}

export async function verified(delivery: Delivery, agentUrl: string): Promise<JWTVerifyResult> {
  return jwtVerify(signatureOf(delivery), createLocalJWKSet(await keysOf(agentUrl)));
}

/** What a receiver that drops repeats has been sent. */
export function eventsAt({ deliveries }: RecordingWebhook): StreamResponse[] {
  const posts = deliveries.filter(({ method }) => method === 'POST');
  return [...new Map(posts.map((post) => [idOf(post), post.body])).values()].map((body) => readEvent(JSON.parse(body)));
}

/** The task that the notifications add up to, once it has the given state. */
export function toldOf(webhook: RecordingWebhook, state: TaskState): Promise<Task> {
  return until(() => {
    const [opening, ...rest] = eventsAt(webhook);
    const { task } = rest.reduce((fold, event) => fold.applyEvent(event), new TaskFold(opening.task!));
    return task.status.state === state && task;
  });
}

/** Starts webhooks, and closes them together. */
export class Receivers {
  private readonly started: RecordingWebhook[] = [];

  async start(respond?: Responder): Promise<RecordingWebhook> {
    const webhook = await RecordingWebhook.start(respond);
    this.started.push(webhook);
    return webhook;
  }

  async close(): Promise<void> {
    await Promise.all(this.started.splice(0).map((webhook) => webhook.close()));
  }
}

export const notifying = ({ url }: { url: string }, more = {}): { configuration: object } => ({
  configuration: { taskPushNotificationConfig: { url, ...more } },
});
