import type { AbstractHttpAdapter } from '@nestjs/core';
import { pathToRegexp } from 'path-to-regexp';

interface Layer {
  route?: { path: unknown };
  match(path: string): unknown;
}

/**
 * Express tries its routes one by one, and the module's few dozen come before the app's. This lets one test rule all
 * of them out for a request of the app's. The routes keep their places.
 */
export function bypassForOthers(adapter: AbstractHttpAdapter, isOwn: (routePath: string) => boolean): void {
  const { stack } = adapter.getInstance<{ router: { stack: Layer[] } }>().router;
  const layers = stack.filter(({ route }) => typeof route?.path === 'string' && isOwn(route.path));
  const { regexp } = pathToRegexp(layers.map(({ route }) => route!.path as string));
  let [lastPath, mayMatch] = ['', true];
  for (const layer of layers) {
    const match = layer.match.bind(layer);
    layer.match = (path) => {
      if (path !== lastPath) [lastPath, mayMatch] = [path, regexp.test(path)];
      return mayMatch && match(path);
    };
  }
}
