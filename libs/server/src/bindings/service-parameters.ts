import type { Reply } from './dispatcher.js';

/** The URIs in an `A2A-Extensions` value. */
export function extensionsIn(list: string | undefined): string[] | undefined {
  return list?.split(',').map((uri) => uri.trim());
}

/** Tells the caller which extensions its request activated, under the name that its dialect reads. */
export function extensionHeaders({ extensions, dialect }: Reply): Record<string, string> | undefined {
  if (!extensions) return undefined;
  return { [dialect.version === '1.0' ? 'a2a-extensions' : 'x-a2a-extensions']: extensions.join(',') };
}
