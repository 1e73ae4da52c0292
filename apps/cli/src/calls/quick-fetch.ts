import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { createRequire } from 'node:module';

/**
 * As much of `fetch` as finding a public card takes. Node's own costs several times Node's start to load and compile,
 * so it gets only what is left: credentials, and redirects.
 */
export async function quickFetch(...[input, init = {}]: Parameters<typeof fetch>): Promise<Response> {
  if (init.redirect) return fetch(input, init);
  const url = input as URL;
  // An import reads every export, and from Node 22 one of them loads what `fetch` is made of.
  const { get } = createRequire(import.meta.url)(url.protocol.slice(0, -1)) as typeof import('node:http');
  const options = { headers: init.headers as OutgoingHttpHeaders, signal: init.signal ?? undefined };
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    get(url, options, resolve).on('error', (cause) => reject(new TypeError('fetch failed', { cause })));
  });
  const body = Buffer.concat((await answer.toArray()) as Buffer[]);
  const { statusCode: status = 0, headers } = answer;
  if (headers.location) return fetch(input, init);
  return {
    status,
    ok: status >= 200 && status < 300,
    headers: { get: (name) => headers[name] ?? null },
    arrayBuffer: () => Promise.resolve(new Uint8Array(body).buffer),
  } as Response;
}
