import { Inject, Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { Agent, type Dispatcher } from 'undici';
import { WebhookSettings } from '../webhooks.settings.js';
import { AddressPolicy } from './address-policy.js';

/** An answer that goes on past this loses its connection. */
const MAX_ANSWER_BYTES = 64 * 1024;

export interface Answer {
  status: number;
  retryAfter?: string;
}

type Request = Pick<Dispatcher.RequestOptions, 'method' | 'headers' | 'body'>;

/** Requests to webhooks, on connections that are kept alive. Each is bounded in time and size, and follows no redirect. */
@Injectable()
export class WebhookHttp {
  readonly policy: AddressPolicy;
  private readonly timeoutMs: number;
  private readonly toAllowedHosts: Agent;
  private readonly toPublicHosts: Agent;

  constructor(@Inject(WebhookSettings) { push }: Pick<WebhookSettings, 'push'>) {
    this.policy = new AddressPolicy(push.allowHosts);
    const timeout = (this.timeoutMs = push.timeoutMs);
    this.toAllowedHosts = new Agent({ connect: { timeout } });
    this.toPublicHosts = new Agent({ connect: { timeout, lookup: this.policy.lookupPublic } });
  }

  post(url: URL, headers: Record<string, string | undefined>, body: Buffer): Promise<Answer> {
    return this.exchange(url, { method: 'POST', headers, body }, async (response) => {
      // The status has said it all, whatever becomes of the rest.
      await response.body.dump({ limit: MAX_ANSWER_BYTES }).catch(() => {});
      return { status: response.statusCode, retryAfter: response.headers['retry-after']?.toString() };
    });
  }

  /** Whether the URL answers a random `validationToken` with exactly that token. */
  passesChallenge(url: URL): Promise<boolean> {
    const token = randomUUID();
    const asked = new URL(url);
    asked.search += `${asked.search && '&'}validationToken=${token}`;
    return this.exchange(asked, { method: 'GET' }, async ({ statusCode, body }) => {
      let text = '';
      for await (const chunk of body) if ((text += String(chunk)).length > token.length) break;
      return statusCode < 300 && text === token;
    }).catch(() => false);
  }

  async close(): Promise<void> {
    await Promise.all([this.toAllowedHosts.destroy(), this.toPublicHosts.destroy()]);
  }

  private async exchange<T>(
    url: URL,
    request: Request,
    read: (response: Dispatcher.ResponseData) => Promise<T>,
  ): Promise<T> {
    const isAllowed = this.policy.allowsByName(url);
    if (!isAllowed) this.policy.assertPublicLiteral(url);
    // undici takes an emitter for a signal, at a fraction of an AbortController's cost.
    const signal = new EventEmitter();
    let isLate = false;
    const timer = setTimeout(() => (isLate = signal.emit('abort')), this.timeoutMs);
    try {
      const agent = isAllowed ? this.toAllowedHosts : this.toPublicHosts;
      return await read(
        await agent.request({ origin: url.origin, path: url.pathname + url.search, signal, ...request }),
      );
    } catch (error) {
      throw isLate ? new Error(`No answer within ${this.timeoutMs} ms`) : error;
    } finally {
      clearTimeout(timer);
    }
  }
}
