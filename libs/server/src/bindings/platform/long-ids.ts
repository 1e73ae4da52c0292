import { RequestMethod } from '@nestjs/common';
import type { AbstractHttpAdapter } from '@nestjs/core';
import type { IncomingMessage, Server } from 'node:http';
import { unescape } from 'node:querystring';
import { compile, match } from 'path-to-regexp';
import type { FastifyRoutes } from './body-claim.js';

/** Fastify's default `maxParamLength`. */
const LONGEST_PARAMETER = 100;

interface Routed {
  raw: IncomingMessage;
  params: object;
}

/**
 * Callers choose ids that are longer than Fastify's router takes, and its limit cannot be raised for some routes only.
 * Such a request is routed with short ids, and has its own again before any guard. The paths are as they are served.
 */
export function routeLongIds(adapter: AbstractHttpAdapter, served: { method: RequestMethod; path: string }[]): void {
  const routes = served
    .filter(({ path }) => path.includes('/tasks/:'))
    .map(({ method, path }) => ({
      path,
      method: RequestMethod[method],
      read: match(path, { decode: unescape, sensitive: true, trailing: false }),
      write: compile(path),
    }));
  const originals = new WeakMap<IncomingMessage, { url: string; params: object }>();

  (adapter.getHttpServer() as Server).prependListener('request', (request: IncomingMessage) => {
    const { url = '' } = request;
    if (url.length <= LONGEST_PARAMETER) return;
    const [path] = url.split('?', 1);
    for (const { method, read, write } of routes) {
      const found = method === request.method && read(path);
      if (!found || Object.values(found.params).every((id) => id!.length <= LONGEST_PARAMETER)) continue;
      originals.set(request, { url, params: found.params });
      request.url =
        write(Object.fromEntries(Object.keys(found.params).map((name) => [name, '-']))) + url.slice(path.length);
      return;
    }
  });

  const restore = (request: Routed, _reply: unknown, done: () => void): void => {
    const original = originals.get(request.raw);
    if (original) [request.raw.url, request.params] = [original.url, original.params];
    done();
  };
  adapter.getInstance<FastifyRoutes>().addHook('onRoute', (route) => {
    if (routes.some(({ path }) => path === route.url)) route.onRequest = [restore, route.onRequest ?? []].flat();
  });
}
