import { Injectable, RequestMethod } from '@nestjs/common';
import { ApplicationConfig } from '@nestjs/core';
import { pathToRegexp } from 'path-to-regexp';
import { isRouteExcluded } from '../../nest/internals.js';
import { BindingSettings } from '../bindings.settings.js';
import type { HttpExchange } from './http-exchange.js';

/** Joins path segments into a path with a leading slash and no trailing one. The root is the empty string. */
export function joinPath(...segments: string[]): string {
  const names = segments.flatMap((segment) => segment.split('/')).filter(Boolean);
  return names.map((name) => `/${name}`).join('');
}

/** Where the endpoints are, once the app has had its say. */
@Injectable()
export class HttpPaths {
  constructor(
    private readonly settings: BindingSettings,
    private readonly config: ApplicationConfig,
  ) {}

  /** The `path` option as it is served. */
  get mount(): string {
    return this.served(this.settings.path);
  }

  /** Puts a path of the module's below the app's global prefix, unless the app excludes the endpoint from that. */
  served(path: string): string {
    return joinPath(this.isExcluded ? '' : this.config.getGlobalPrefix(), path);
  }

  /** Callers find every route relative to the endpoint, so all leave the global prefix if the endpoint does. */
  keepTogether(routes: { method: RequestMethod; path: string }[]): void {
    if (!this.isExcluded) return;
    const { exclude = [], ...options } = this.config.getGlobalPrefixOptions();
    const own = routes.map(({ method, path }) => {
      // Nest tests this against a route's pattern, and not against a URL.
      const literal = path.replace(/[\\:*{}]/g, '\\$&') || '/';
      return { path, requestMethod: method, pathRegex: pathToRegexp(literal).regexp };
    });
    this.config.setGlobalPrefixOptions({ ...options, exclude: [...exclude, ...own] });
  }

  /** The mount's URL as callers reach it, without a trailing slash. */
  publicUrl(exchange: HttpExchange): string {
    const { protocol, host } = exchange.request;
    return (
      this.settings.publicUrl?.replace(/\/+$/, '') ?? `${protocol}://${host}${proxyPrefixOf(exchange)}${this.mount}`
    );
  }

  /** The request's own path and query, below an agent's endpoint. It has no origin, so callers keep their credentials. */
  movedTo(agentId: string, exchange: HttpExchange): string {
    const { publicUrl } = this.settings;
    const mount = publicUrl ? new URL(publicUrl).pathname : proxyPrefixOf(exchange) + this.mount;
    const rest = exchange.incoming.url!.slice(this.mount.length);
    return joinPath(mount, agentId) + rest.replace(/^\/(?=\?|$)/, '');
  }

  private get isExcluded(): boolean {
    const { exclude = [] } = this.config.getGlobalPrefixOptions();
    return isRouteExcluded(exclude, joinPath(this.settings.path) || '/', RequestMethod.POST);
  }
}

/** What a reverse proxy has taken off the front of the path. */
function proxyPrefixOf(exchange: HttpExchange): string {
  const prefix = exchange.isFromTrustedProxy ? exchange.header('x-forwarded-prefix') : undefined;
  return prefix && /^[\w\-.~%/]+$/.test(prefix) ? joinPath(prefix) : '';
}
