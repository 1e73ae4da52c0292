import type { ProtocolVersion } from '@a2a/protocol';
import { pythonJson } from './python-json.js';

/** How the receivers of one dialect expect to be notified. */
export interface NotificationForm {
  contentType: string;
  /** Whether every body is the whole Task, rather than a stream's events. */
  wholeTask: boolean;
  stringify(this: void, body: unknown): string;
  hasAudience: boolean;
  /** Whether the URL must echo a `validationToken` before it is registered. */
  challenged: boolean;
}

const V1: NotificationForm = {
  contentType: 'application/a2a+json',
  wholeTask: false,
  stringify: JSON.stringify,
  hasAudience: true,
  challenged: false,
};
const V0_3: NotificationForm = { ...V1, contentType: 'application/json', wholeTask: true };
const V0_1: NotificationForm = {
  ...V0_3,
  stringify: pythonJson,
  hasAudience: false,
  challenged: true,
};

const FORMS: Record<ProtocolVersion, NotificationForm> = { '1.0': V1, '0.3': V0_3, '0.1': V0_1 };

export function formOf(version: ProtocolVersion): NotificationForm {
  return FORMS[version];
}
