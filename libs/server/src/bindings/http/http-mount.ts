import { Inject, Injectable, RequestMethod, type Type } from '@nestjs/common';
import { PATH_METADATA } from '@nestjs/common/constants.js';
import { HttpAdapterHost } from '@nestjs/core';
import { ConsoleRoutes } from '../../console/console.routes.js';
import { SETTINGS, type Settings } from '../../options/module.options.js';
import { BodyClaim } from './body-claim.js';
import { CardRoutes } from './card.routes.js';
import { decorateController, routesOf } from './controller-routes.js';
import { HttpPaths } from './http-paths.js';
import { JwksRoutes } from './jwks.routes.js';
import { captureBody } from './request-body.js';
import { isServed } from './served-if.decorator.js';

export const CONTROLLERS = Symbol('A2A controllers');

/**
 * Puts the module's routes on the host's HTTP server, and leaves every other route as it was. Each `@Post()` route of
 * the controllers, patterns included, has its body read here and finds it in `HttpExchange.body()`.
 */
@Injectable()
export class HttpMount {
  private readonly bodies: BodyClaim;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(CONTROLLERS) private readonly controllers: Type[],
    private readonly paths: HttpPaths,
    private readonly cards: CardRoutes,
    private readonly jwks: JwksRoutes,
    private readonly console: ConsoleRoutes,
    private readonly adapterHost: HttpAdapterHost,
  ) {
    this.bodies = new BodyClaim(adapterHost, (request) => captureBody(request, settings.limits.bodyBytes));
  }

  /** Called after main.ts has configured the application, and just before Nest reads the controllers' routes. */
  configure(): void {
    const serves = this.settings.role !== 'worker';
    for (const controller of this.controllers) {
      Reflect.defineMetadata(
        PATH_METADATA,
        serves && isServed(controller, this.settings) ? this.settings.path : [],
        controller,
      );
      decorateController(controller, this.settings.controllerDecorators);
    }
    if (!serves) return;
    const routes = this.controllers.flatMap(routesOf);
    this.paths.keepTogether(routes);
    const posts = routes.filter(({ method }) => method === RequestMethod.POST);
    this.bodies.claim(posts.map(({ path }) => this.paths.served(path) || '/'));
    this.cards.register(this.adapterHost.httpAdapter);
    this.jwks.register(this.adapterHost.httpAdapter);
    this.console.register(this.adapterHost.httpAdapter);
  }
}
