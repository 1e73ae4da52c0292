import { AGENT_URN, parseJson, readEvent, type StreamResponse } from '@a2a/protocol';
import { decodeJwt, type JWTPayload } from 'jose';
import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { A2aListenerOptions, ListenerSettings } from '../listener-options.interface.js';
import { settingsOf } from '../listener.options.js';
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

    return this.signerOf(headers['a2a-notification-signature']?.toString() ?? bearer ?? '', candidates);
  }

  /** Nothing in a signature is believed until the key of an agent that it claims to be from verifies it. */
  private async signerOf(jwt: string, candidates: TrustedAgent[]): Promise<Sender> {
    const issuer = issuerIn(jwt);
    const named = candidates.filter((agent) => agent.isNamedBy(issuer));
    // Agents with different keys may have one id.
    const possible = named.length === 0 || issuer?.startsWith(AGENT_URN) ? candidates : named;
    const asSigner = async (agent: TrustedAgent): Promise<Sender> =>
      named.includes(agent) || (await agent.cardGives(issuer))
        ? { agent, claims: this.addressedHere(await agent.verify(jwt, this.settings.maxAgeMs), agent) }
        : Promise.reject();
    // The first to verify it is enough, so that an agent that is down holds up no other's notifications.
    return Promise.any(possible.map(asSigner)).catch(({ errors }: AggregateError) => {
      const refusals = (errors as (NotificationRefusal | undefined)[]).filter((error) => !!error);
      const refusal = refusals.find(({ status }) => status === 503) ?? refusals.at(0);
      if (refusal) throw refusal;
      if (issuer === undefined) throw unauthorized('The signature names no issuer');
      throw unauthorized(`The issuer ${issuer.slice(0, 200)} is not a trusted agent`);
    });
  }

  private addressedHere(claims: JWTPayload, { options }: TrustedAgent): JWTPayload {
    if (claims.aud === undefined && options.version === '0.1') return claims;
    const here = addressOf(this.settings.url);
    if ([claims.aud].flat().some((audience) => typeof audience === 'string' && addressOf(audience) === here))
      return claims;
    throw unauthorized(`The notification is not addressed to ${here}`);
  }
}

function issuerIn(jwt: string): string | undefined {
  try {
    return decodeJwt(jwt).iss?.toString();
  } catch {
    throw unauthorized('The notification is not signed');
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
