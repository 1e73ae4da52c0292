import { Inject, Injectable, type Type } from '@nestjs/common';
import { PATH_METADATA } from '@nestjs/common/constants.js';
import { HttpAdapterHost } from '@nestjs/core';
import type { IncomingMessage } from 'node:http';
import { SETTINGS, type Settings } from '../../options/module.options.js';
import { CardRoutes } from './card.routes.js';
import { HttpPaths, joinPath } from './http-paths.js';
import { captureBody } from './request-body.js';

export const CONTROLLERS = Symbol('A2A controllers');

/** Puts the module's routes on the host's HTTP server, and leaves every other route as it was. */
@Injectable()
export class HttpMount {
  /** In lower case, since Express routes without regard to it. */
  private readonly postPaths = new Set<string>();

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(CONTROLLERS) private readonly controllers: Type[],
    private readonly paths: HttpPaths,
    private readonly cards: CardRoutes,
    private readonly adapterHost: HttpAdapterHost,
  ) {
    // As soon as there is a server, so that this comes before any body parser that main.ts adds.
    adapterHost.init$.subscribe(() => adapterHost.httpAdapter?.use(this.captureOwnBodies));
  }

  /** Called after main.ts has configured the application, and just before Nest reads the controllers' routes. */
  configure(): void {
    const serves = this.settings.role !== 'worker';
    for (const controller of this.controllers) {
      Reflect.defineMetadata(PATH_METADATA, serves ? this.settings.path : [], controller);
      for (const decorate of this.settings.controllerDecorators) decorate(controller);
    }
    if (!serves) return;
    this.postPaths.add(this.paths.mount.toLowerCase());
    this.cards.register(this.adapterHost.httpAdapter);
  }

  private readonly captureOwnBodies = (
    request: IncomingMessage & { body?: unknown },
    _response: unknown,
    next: () => void,
  ): void => {
    if (request.method !== 'POST' || !this.postPaths.has(pathOf(request))) return next();
    void captureBody(request, this.settings.limits.bodyBytes).then(({ json }) => {
      request.body = json;
      // The host's parser passes over a request without a type, or it would read the rest of one that was refused.
      if (!request.readableEnded) delete request.resume().headers['content-type'];
      next();
    });
  };
}

function pathOf({ url = '' }: IncomingMessage): string {
  return joinPath(url.split('?', 1)[0]).toLowerCase();
}
