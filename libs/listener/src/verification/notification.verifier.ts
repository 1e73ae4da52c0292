import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { parseJson, readEvent, type StreamResponse } from '@a2a/protocol';
import { decodeJwt, type JWTPayload } from 'jose';
import { settingsOf, type A2aListenerOptions, type ListenerSettings } from '../listener.options.js';
import { NotificationRefusal } from '../notification.refusal.js';
import { TaskNotification } from '../task-notification.js';
import { addressOf, TrustedAgent } from './trusted-agent.js';

export interface IncomingNotification {
  /** With names in lower case, as Node gives them. */
  headers: IncomingHttpHeaders;
  /** The bytes as they arrived. A function is called only once the sender is known. */
  body: Uint8Array | (() => Promise<Uint8Array>);
}

interface Sender {
  agent: TrustedAgent;
  claims?: JWTPayload;
}

/** Decides whether a request is a notification from a trusted agent, meant for this listener. It needs no Nest. */
export class NotificationVerifier {
  readonly settings: ListenerSettings;
  private readonly agents: TrustedAgent[];

  constructor(options: A2aListenerOptions) {
    this.settings = settingsOf(options);
    this.agents = Object.entries(this.settings.agents).map(([name, agent]) => new TrustedAgent(name, agent));
  }

  /** Throws a `NotificationRefusal` otherwise. It does not recognise repeats. */
  async verify({ headers, body }: IncomingNotification): Promise<TaskNotification> {
    const { agent, claims } = await this.senderOf(headers);
    const bytes = typeof body === 'function' ? await body() : body;
    const digest = hash('sha256', bytes);
    if (claims && claims.request_body_sha256 !== digest) throw unauthorized('The body is not the one that was signed');
    const event = eventIn(bytes);
    const notification = new TaskNotification(agent.name, idOf(event, digest, claims), event);
    if (claims?.task_id !== undefined && claims.task_id !== notification.taskId) {
      throw unauthorized('The signature is for another task');
    }
    return notification;
  }

  private async senderOf(headers: IncomingHttpHeaders): Promise<Sender> {
    const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
    const token = (headers['x-a2a-notification-token'] ?? headers['a2a-notification-token'])?.toString() ?? bearer;
    const candidates = this.agents.filter((agent) => agent.takesToken(token));
    if (candidates.length === 0) throw unauthorized('The token is missing or wrong');
    const unsigned = candidates.find(({ options }) => options.unsigned);
    if (unsigned) return { agent: unsigned };

    const jwt = headers['a2a-notification-signature']?.toString() ?? bearer ?? '';
    let refusal: unknown;
    for (const agent of await issuersOf(jwt, candidates)) {
      try {
        return { agent, claims: this.addressedHere(await agent.verify(jwt, this.settings.maxAgeMs), agent) };
      } catch (error) {
        refusal = error;
      }
    }
    throw refusal;
  }

  private addressedHere(claims: JWTPayload, { options }: TrustedAgent): JWTPayload {
    if (claims.aud === undefined && options.version === '0.1') return claims;
    const here = addressOf(this.settings.url);
    if ([claims.aud].flat().some((audience) => typeof audience === 'string' && addressOf(audience) === here))
      return claims;
    throw unauthorized(`The notification is not addressed to ${here}`);
  }
}

/** The agents, at least one, that a signature claims to be from. Nothing in it is believed until one of their keys verifies it. */
async function issuersOf(jwt: string, agents: TrustedAgent[]): Promise<TrustedAgent[]> {
  let issuer: string | undefined;
  try {
    issuer = decodeJwt(jwt).iss?.toString();
  } catch {
    throw unauthorized('The notification is not signed');
  }
  const named = agents.filter((agent) => agent.isNamedBy(issuer));
  if (named.length > 0) return named;
  if (issuer === undefined) throw unauthorized('The signature names no issuer');
  try {
    // The first to match is enough, so that an agent that is down holds up no other's notifications.
    return [
      await Promise.any(agents.map(async (agent) => ((await agent.cardGives(issuer)) ? agent : Promise.reject()))),
    ];
  } catch (error) {
    const cause: unknown = (error as AggregateError).errors.find(Boolean);
    if (cause) throw new NotificationRefusal(503, 'The issuer cannot be checked yet', { cause });
    throw unauthorized(`The issuer ${issuer.slice(0, 200)} is not a trusted agent`);
  }
}

function eventIn(bytes: Uint8Array): StreamResponse {
  try {
    return readEvent(parseJson(bytes));
  } catch (error) {
    throw new NotificationRefusal(400, `The body is not a task or an update. ${(error as Error).message}`);
  }
}

function idOf(event: StreamResponse, digest: string, claims: JWTPayload | undefined): string | undefined {
  if (claims?.jti) return claims.jti;
  if (claims) return `${digest}.${claims.iat}`;
  // Two chunks may well have the same text, and dropping one would lose it.
  return event.artifactUpdate?.append ? undefined : digest;
}

function unauthorized(message: string): NotificationRefusal {
  return new NotificationRefusal(401, message);
}
