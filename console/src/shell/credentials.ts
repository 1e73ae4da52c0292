import { computed, signal } from '@preact/signals';
import type { SecurityScheme } from '../protocol.js';

// Both stay in memory: storage would share them with every other page of the app's origin.
export const callerSecret = signal('');
export const operatorToken = signal('');

export const isAsking = signal(false);

/** What the card asks for. Without one a guard of the app's may still want a bearer token. */
export const scheme = signal<SecurityScheme | undefined>(undefined);

export interface Presentation {
  label: string;
  header: string;
  prefix: string;
}

export const presentation = computed((): Presentation => {
  const { apiKeySecurityScheme: key, httpAuthSecurityScheme: http } = scheme.value ?? {};
  if (key?.location === 'header') return { label: `API key (${key.name})`, header: key.name, prefix: '' };
  const name = http?.scheme ?? 'Bearer';
  return { label: `${name} token`, header: 'Authorization', prefix: `${name} ` };
});

/** The header that presents the caller's secret, or `standIn` in its place. */
export function credentialHeaders(standIn?: string): Record<string, string> {
  if (!callerSecret.value) return {};
  const { header, prefix } = presentation.value;
  return { [header]: prefix + (standIn ?? callerSecret.value) };
}
