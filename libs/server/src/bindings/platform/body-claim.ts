import { runBeforeApp } from '@a2a/http';
import type { AbstractHttpAdapter, HttpAdapterHost } from '@nestjs/core';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { pathToRegexp } from 'path-to-regexp';
import type { ClaimedBody } from './claimed-body.js';
import { keepShapesStable } from './express-shapes.js';

type Done = () => void;

interface FastifyRequest {
  raw: IncomingMessage;
  headers: object | undefined;
}

interface FastifyReply {
  raw: ServerResponse;
  hijack(): void;
}

interface FastifyRoute {
  method: string | string[];
  url: string;
  onRequest?: unknown;
  preValidation?: unknown;
}

export interface FastifyRoutes {
  addHook(name: 'onRoute', hook: (route: FastifyRoute) => void): void;
}

const CLAIMED = Symbol('A2A claimed');

const NO_BODY = {
  'content-type': undefined,
  'content-length': undefined,
  'content-encoding': undefined,
  'transfer-encoding': undefined,
};

/** Reads the bodies of some POST routes before the app's parser can, with its own limit and its own form of refusal. */
export class BodyClaim {
  private pattern?: RegExp;

  constructor(
    private readonly adapterHost: HttpAdapterHost,
    /** Never rejects. It may answer the request, which then goes no further. */
    private readonly read: (request: IncomingMessage, response: ServerResponse) => Promise<ClaimedBody>,
  ) {
    // For a server other than Nest's own. It is added at once, to come before any body parser that main.ts adds.
    adapterHost.init$.subscribe(() => {
      const adapter = adapterHost.httpAdapter as AbstractHttpAdapter | null;
      if (adapter?.getType() === 'express') adapter.use(this.onExpress);
    });
  }

  /**
   * Takes whole route paths as the adapter will be given them, and must be called before that happens. Fastify would
   * refuse a DELETE that names a JSON type and has no body, as the official client sends it.
   */
  claim(paths: string[], deletePaths: string[]): void {
    const adapter = this.adapterHost.httpAdapter;
    if (adapter.getType() === 'express') {
      this.pattern = pathToRegexp(paths.map((path) => adapter.normalizePath(path))).regexp;
      const server = adapter.getHttpServer() as Server;
      runBeforeApp(server, this.onExpress);
      keepShapesStable(server, this.isClaimed);
      return;
    }
    const fastify = adapter.getInstance<FastifyRoutes>();
    fastify.addHook('onRoute', (route) => {
      const isAmong = (method: string, own: string[]): boolean =>
        [route.method].flat().includes(method) && own.includes(route.url);
      if (!isAmong('POST', paths) && !isAmong('DELETE', deletePaths)) return;
      route.onRequest = [route.onRequest ?? [], this.onFastify].flat();
      route.preValidation = [showHeaders, route.preValidation ?? []].flat();
    });
  }

  private readonly isClaimed = ({ method, url }: IncomingMessage): boolean =>
    method === 'POST' && this.pattern?.test(url!.includes('?') ? url!.split('?', 1)[0] : url!) === true;

  private readonly onExpress = (request: IncomingMessage, response: ServerResponse, next: Done): void => {
    if (!this.isClaimed(request) || CLAIMED in request) return next();
    void this.read(request, response).then((claimed) => {
      if (response.writableEnded) return;
      Object.assign(request, claimed, { [CLAIMED]: true });
      // The app's parser passes over a request without a type, or it would read one that was left unread.
      if (!request.readableEnded) delete request.headers['content-type'];
      next();
    });
  };

  private readonly onFastify = (request: FastifyRequest, reply: FastifyReply, done: Done): void => {
    void this.read(request.raw, reply.raw).then((claimed) => {
      if (reply.raw.writableEnded) reply.hijack();
      Object.assign(request, claimed);
      // Fastify has no parser per route. It lays these over the real headers, and so finds nothing to parse.
      request.headers = NO_BODY;
      done();
    });
  };
}

function showHeaders(request: FastifyRequest, _reply: unknown, done: Done): void {
  request.headers = undefined;
  done();
}
