import { Inject, Injectable, RequestMethod, type Type } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { Server } from 'node:http';
import { pathToRegexp } from 'path-to-regexp';
import { PATH_METADATA } from '../../nest/internals.js';
import { BindingSettings } from '../bindings.settings.js';
import { BodyClaim } from '../platform/body-claim.js';
import { routeLongIds } from '../platform/long-ids.js';
import { dropTrailingSlash } from '../platform/trailing-slash.js';
import { routeUpgrades } from '../platform/upgrades.js';
import { AgentPaths } from './agent-paths.js';
import { AppRoutes } from './app-routes.js';
import { bindingOf } from './binding-controller.decorator.js';
import { BodyReader } from './body.reader.js';
import { CardRoutes } from './card.routes.js';
import { CONTROLLERS, decorateController, escapeColonsForFastify, routesOf } from './controller-routes.js';
import { HttpPaths } from './http-paths.js';
import { JwksRoutes } from './jwks.routes.js';
import { isServed } from './served-if.decorator.js';

/**
 * Puts the module's routes on the app's HTTP server, and leaves every other route as it was. Each `@Post()` route of
 * the controllers, patterns included, has its body read here and finds it in `HttpExchange.body()`.
 */
@Injectable()
export class HttpMount {
  private readonly bodies: BodyClaim;

  constructor(
    private readonly settings: BindingSettings,
    @Inject(CONTROLLERS) private readonly controllers: Type[],
    private readonly paths: HttpPaths,
    private readonly agents: AgentPaths,
    private readonly appRoutes: AppRoutes,
    private readonly cards: CardRoutes,
    private readonly jwks: JwksRoutes,
    private readonly adapterHost: HttpAdapterHost,
    reader: BodyReader,
  ) {
    this.bodies = new BodyClaim(adapterHost, (request, response) => reader.capture(request, response));
  }

  /** Called after main.ts has configured the application, and just before Nest reads the controllers' routes. */
  configure(): void {
    const serves = this.settings.role !== 'worker';
    for (const controller of this.controllers) {
      Reflect.defineMetadata(
        PATH_METADATA,
        serves && isServed(controller, this.settings) ? this.agents.basesOf(controller) : [],
        controller,
      );
      decorateController(controller, this.settings.controllerDecorators);
    }
    if (!serves) return;
    this.appRoutes.assertClearOf(this.controllers);
    const isFastify = this.adapterHost.httpAdapter.getType() === 'fastify';
    if (isFastify) this.controllers.forEach(escapeColonsForFastify);
    else this.appRoutes.precedeWith(this.controllers);
    this.takeUpgrades();
    const routes = this.controllers.flatMap(routesOf);
    this.paths.keepTogether(routes);
    const served = routes.map(({ method, path }) => ({ method, path: this.paths.served(path) || '/' }));
    const pathsOf = (wanted: RequestMethod): string[] =>
      served.filter(({ method }) => method === wanted).map(({ path }) => path);
    this.bodies.claim(pathsOf(RequestMethod.POST), pathsOf(RequestMethod.DELETE));
    if (isFastify) {
      dropTrailingSlash(this.adapterHost.httpAdapter.getHttpServer() as Server, pathsOf(RequestMethod.POST));
      routeLongIds(this.adapterHost.httpAdapter, served);
    }
    this.cards.register(this.adapterHost.httpAdapter);
    this.jwks.register(this.adapterHost.httpAdapter);
  }

  private takeUpgrades(): void {
    const routes = this.controllers.filter((controller) => bindingOf(controller) === 'webSocket').flatMap(routesOf);
    if (routes.length === 0) return;
    const { regexp } = pathToRegexp(routes.map(({ path }) => this.paths.served(path)));
    routeUpgrades(this.adapterHost.httpAdapter.getHttpServer() as Server, regexp);
  }
}
