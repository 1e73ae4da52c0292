import { Injectable, RequestMethod, type Type } from '@nestjs/common';
import { ApplicationConfig, ModulesContainer } from '@nestjs/core';
import { pathToRegexp } from 'path-to-regexp';
import { HOST_METADATA, MODULE_PATH, RoutePathFactory, VERSION_METADATA } from '../../nest/internals.js';
import { routeFirst } from '../../nest/module-order.js';
import { bindingOf } from './binding-controller.decorator.js';
import { routesOf, type Route } from './controller-routes.js';
import { HttpPaths } from './http-paths.js';

/** Keeps the module's routes and the app's from taking each other's requests. */
@Injectable()
export class AppRoutes {
  constructor(
    private readonly modules: ModulesContainer,
    private readonly config: ApplicationConfig,
    private readonly paths: HttpPaths,
  ) {}

  assertClearOf(controllers: Type[]): void {
    const appRoutes = this.declaredOutside(controllers).filter(({ isForOneHost }) => !isForOneHost);
    for (const controller of controllers) {
      for (const own of routesOf(controller)) {
        const { regexp } = pathToRegexp(this.paths.served(own.path) || '/');
        const taken = appRoutes.find(({ method, path }) => method === own.method && regexp.test(path));
        if (!taken) continue;
        const binding = bindingOf(controller) ?? 'jsonRpc';
        const turnOff = binding === 'jsonRpc' ? '' : `, or set bindings.${binding} to false`;
        throw new Error(
          `${RequestMethod[taken.method]} ${taken.path} of ${taken.owner} is also a route of A2aModule. ` +
            `Give the module another path or the agent another id${turnOff}`,
        );
      }
    }
  }

  /**
   * Keeps a catch-all route of the application's from taking the module's requests on Express. Without one the routes
   * stay in Nest's order, since each of the app's requests is matched against all that come before its own.
   */
  precedeWith(controllers: Type[]): void {
    const own = controllers.flatMap(routesOf).map(({ path }) => fixedStartOf(this.paths.served(path)));
    const mayOverlap = ({ path }: Route): boolean => {
      const [start, isWhole] = fixedStartOf(path);
      return own.some(
        ([other, isOtherWhole]) =>
          start === other || (!isWhole && other.startsWith(start)) || (!isOtherWhole && start.startsWith(other)),
      );
    };
    if (this.declaredOutside(controllers).some(mayOverlap)) routeFirst(controllers[0], this.modules);
  }

  /** With their paths as they will be served. */
  private declaredOutside(own: Type[]): (Route & { owner: string; isForOneHost: boolean })[] {
    const factory = new RoutePathFactory(this.config);
    const versioningOptions = this.config.getVersioning();
    const globalPrefix = this.config.getGlobalPrefix();
    return [...this.modules.values()].flatMap(({ metatype: module, controllers }) => {
      const modulePath = Reflect.getMetadata(MODULE_PATH + this.modules.applicationId, module) as string | undefined;
      const types = [...controllers.values()].map(({ metatype }) => metatype as Type);
      return types
        .filter((type) => !own.includes(type))
        .flatMap((type) =>
          routesOf(type).flatMap(({ method, path: ctrlPath, version }) => {
            const controllerVersion =
              version ?? (Reflect.getMetadata(VERSION_METADATA, type) as string) ?? versioningOptions?.defaultVersion;
            const served = factory.create(
              { globalPrefix, modulePath, ctrlPath, controllerVersion, versioningOptions },
              method,
            );
            const isForOneHost = Boolean(Reflect.getMetadata(HOST_METADATA, type));
            return served.map((path) => ({ method, path, owner: type.name, isForOneHost }));
          }),
        );
    });
  }
}

/** What every URL that a path matches begins with, as Express compares them, and whether that is all of it. */
function fixedStartOf(path: string): [start: string, isWhole: boolean] {
  const [start] = path.split(/[:*{(?+\\]/, 1);
  return [start.toLowerCase().replace(/\/$/, ''), start === path];
}
