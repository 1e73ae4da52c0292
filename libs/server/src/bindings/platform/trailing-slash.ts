import type { IncomingMessage, Server } from 'node:http';

/**
 * Many clients add a slash to the endpoint's URL. Express overlooks it, but Fastify would answer 404, and has no way to
 * overlook it for some routes only.
 */
export function dropTrailingSlash(server: Server, paths: string[]): void {
  const slashed = new Set(paths.map((path) => `${path}/`));
  server.prependListener('request', (request: IncomingMessage) => {
    const { method, url = '' } = request;
    const [path] = url.split('?', 1);
    if (method === 'POST' && slashed.has(path)) request.url = path.slice(0, -1) + url.slice(path.length);
  });
}
