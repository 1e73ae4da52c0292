import type { RequestMethod, Type } from '@nestjs/common';
import { MetadataScanner } from '@nestjs/core';
import {
  ENHANCER_KEY_TO_SUBTYPE_MAP,
  GUARDS_METADATA,
  METHOD_METADATA,
  PATH_METADATA,
  VERSION_METADATA,
} from '../../nest/internals.js';
import { joinPath } from './http-paths.js';

export const CONTROLLERS = Symbol('A2A controllers');

export interface Route {
  method: RequestMethod;
  /** Without the app's global prefix. */
  path: string;
  /** The handler's own. */
  version?: string;
}

type Handler = (...args: unknown[]) => unknown;

/** What a controller declares. */
export function routesOf(controller: Type): Route[] {
  return handlersOf(controller).flatMap(([, handler]) => {
    const method = Reflect.getMetadata(METHOD_METADATA, handler) as RequestMethod;
    const version = Reflect.getMetadata(VERSION_METADATA, handler) as string | undefined;
    return pathsOf(controller).flatMap((base) =>
      pathsOf(handler).map((own) => ({ method, path: joinPath(base, own), version })),
    );
  });
}

/** Paths and the app's metadata are kept on classes and methods, and two applications in one process each have their own. */
export function ownCopyOf(controller: Type): Type {
  const copy = Object.defineProperty(class extends controller {}, 'name', { value: controller.name });
  for (const [name, handler] of handlersOf(controller)) {
    const own = function (this: unknown, ...args: unknown[]): unknown {
      return handler.apply(this, args);
    };
    copyMetadata(handler, own, Reflect.getOwnMetadataKeys(handler));
    (copy.prototype as Record<string, Handler>)[name] = Object.defineProperty(own, 'name', { value: name });
  }
  return copy;
}

/** A literal colon is declared as Express takes it, behind a backslash. Fastify takes two. */
export function escapeColonsForFastify(controller: Type): void {
  for (const [, handler] of handlersOf(controller)) {
    Reflect.defineMetadata(
      PATH_METADATA,
      pathsOf(handler).map((path) => path.replaceAll('\\:', '::')),
      handler,
    );
  }
}

/** Many guards look for `@Public()` and the like on the handler alone, so the handlers get the class's new metadata. */
export function decorateController(controller: Type, decorators: ClassDecorator[]): void {
  const before = Reflect.getOwnMetadataKeys(controller);
  for (const decorate of decorators) decorate(controller);
  // Nest made its guards before this, and would pass over one that it has no instance of.
  const guards = (Reflect.getMetadata(GUARDS_METADATA, controller) ?? []) as unknown[];
  const unmade = guards.find((guard) => typeof guard === 'function');
  if (unmade) throw new Error(`controllerDecorators cannot add the guard ${unmade.name}. List it in auth.guards`);
  // Guards, interceptors, pipes and filters would run twice.
  const marks = Reflect.getOwnMetadataKeys(controller).filter(
    (key) => !before.includes(key) && !Object.hasOwn(ENHANCER_KEY_TO_SUBTYPE_MAP, key as PropertyKey),
  );
  for (const [, handler] of handlersOf(controller)) {
    // A key such as 'method' must not replace the route's own.
    copyMetadata(
      controller,
      handler,
      marks.filter((key) => !Reflect.hasOwnMetadata(key, handler)),
    );
  }
}

function handlersOf({ prototype }: Type): [string, Handler][] {
  const methods = prototype as Record<string, Handler>;
  const names = new MetadataScanner().getAllMethodNames(methods);
  return names.filter((name) => Reflect.hasMetadata(PATH_METADATA, methods[name])).map((name) => [name, methods[name]]);
}

function pathsOf(target: object): string[] {
  return [Reflect.getMetadata(PATH_METADATA, target) as string | string[]].flat();
}

function copyMetadata(from: object, to: object, keys: unknown[]): void {
  for (const key of keys) Reflect.defineMetadata(key, Reflect.getOwnMetadata(key, from), to);
}
