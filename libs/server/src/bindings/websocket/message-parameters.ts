import { A2aError, dialectFor, isJsonObject, PROTOCOL_VERSIONS, type JsonObject } from '@a2a/protocol';
import type { Origin } from '../dispatcher.js';
import { extensionsIn } from '../service-parameters.js';

/** What a message's `serviceParams` say in place of headers. The version is the connection's alone. */
export function messageParametersOf(
  { serviceParams }: JsonObject,
  version: string | undefined,
): Partial<Origin> | undefined {
  if (serviceParams === undefined || serviceParams === null) return undefined;
  const entries = isJsonObject(serviceParams) ? Object.entries(serviceParams) : undefined;
  const values = new Map(entries?.map(([name, value]) => [name.toLowerCase(), value as string]));
  if (values.size !== entries?.length || entries.some(([, value]) => typeof value !== 'string')) {
    throw new A2aError('INVALID_REQUEST', 'Invalid request: serviceParams must map distinct names to strings');
  }
  const requested = values.get('a2a-version');
  if (requested && version)
    dialectFor(
      requested,
      PROTOCOL_VERSIONS.filter((known) => known === version),
    );
  const extensions = extensionsIn(values.get('a2a-extensions'));
  return { ...(extensions && { extensions }), lastEventId: values.get('last-event-id') };
}
