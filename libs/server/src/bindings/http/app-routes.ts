import { Injectable, RequestMethod, type Type } from '@nestjs/common';
import { HOST_METADATA, MODULE_PATH, VERSION_METADATA } from '@nestjs/common/constants.js';
import { ApplicationConfig, ModulesContainer } from '@nestjs/core';
import { RoutePathFactory } from '@nestjs/core/router/route-path-factory.js';
import { pathToRegexp } from 'path-to-regexp';
import { bindingOf } from './binding-controller.decorator.js';
import { routesOf, type Route } from './controller-routes.js';
import { HttpPaths } from './http-paths.js';

/** Keeps the module's routes and the host's from taking each other's requests. */
@Injectable()
export class HostRoutes {
  constructor(
    private readonly modules: ModulesContainer,
    private readonly config: ApplicationConfig,
    private readonly paths: HttpPaths,
  ) {}

  assertClearOf(controllers: Type[]): void {
    const hosts = this.declaredOutside(controllers);
    for (const controller of controllers) {
      for (const own of routesOf(controller)) {
        const { regexp } = pathToRegexp(this.paths.served(own.path) || '/');
        const taken = hosts.find(({ method, path }) => method === own.method && regexp.test(path));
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
   * Express tries routes in the order of their modules, the root's first, so a catch-all of the host's would take the
   * module's requests. This moves the module ahead of all but Nest's own, and keeps the order of the rest.
   */
  precedeWith([controller]: Type[]): void {
    for (const [token, module] of [...this.modules].slice(1)) {
      if (module.controllers.has(controller)) continue;
      this.modules.delete(token);
      this.modules.set(token, module);
    }
  }

  /** With their paths as they will be served. */
  private declaredOutside(own: Type[]): (Route & { owner: string })[] {
    const factory = new RoutePathFactory(this.config);
    const versioningOptions = this.config.getVersioning();
    const globalPrefix = this.config.getGlobalPrefix();
    return [...this.modules.values()].flatMap(({ metatype: module, controllers }) => {
      const modulePath = Reflect.getMetadata(MODULE_PATH + this.modules.applicationId, module) as string | undefined;
      const types = [...controllers.values()].map(({ metatype }) => metatype as Type);
      return types
        .filter((type) => !own.includes(type) && !Reflect.getMetadata(HOST_METADATA, type))
        .flatMap((type) =>
          routesOf(type).flatMap(({ method, path: ctrlPath, version }) => {
            const controllerVersion =
              version ?? (Reflect.getMetadata(VERSION_METADATA, type) as string) ?? versioningOptions?.defaultVersion;
            const served = factory.create(
              { globalPrefix, modulePath, ctrlPath, controllerVersion, versioningOptions },
              method,
            );
            return served.map((path) => ({ method, path, owner: type.name }));
          }),
        );
    });
  }
}
