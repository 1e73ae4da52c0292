import { Inject, Injectable } from '@nestjs/common';
import { ApplicationConfig } from '@nestjs/core';
import { SETTINGS, type Settings } from '../../options/module.options.js';
import type { HttpExchange } from './http-exchange.js';

/** Joins path segments into a path with a leading slash and no trailing one. The root is the empty string. */
export function joinPath(...segments: string[]): string {
  const names = segments.flatMap((segment) => segment.split('/')).filter(Boolean);
  return names.map((name) => `/${name}`).join('');
}

/** Where the endpoints are, once the host has had its say. */
@Injectable()
export class HttpPaths {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly config: ApplicationConfig,
  ) {}

  /** The `path` option below the host's global prefix. */
  get mount(): string {
    return joinPath(this.config.getGlobalPrefix(), this.settings.path);
  }

  /** The mount's URL as callers reach it, without a trailing slash. */
  publicUrl({ request }: HttpExchange): string {
    return this.settings.publicUrl?.replace(/\/+$/, '') ?? `${request.protocol}://${request.host}${this.mount}`;
  }
}
