import { Inject, Injectable } from '@nestjs/common';
import type { AbstractHttpAdapter } from '@nestjs/core';
import { callerErrorOf } from '../../bindings/caller-error.js';
import { HttpExchange, type HostRequest, type HostResponse } from '../../bindings/http/http-exchange.js';
import { SETTINGS, type Settings } from '../../options/module.options.js';
import { Observability } from '../telemetry.module.js';

/** Serves the metrics in every role. It is no controller, so a scraper meets no guard and no global prefix. */
@Injectable()
export class MetricsRoutes {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly observability: Observability,
  ) {}

  register(adapter: AbstractHttpAdapter): void {
    const path = this.settings.metrics?.path;
    if (!path) return;
    adapter.get(path, (request: HostRequest, response: HostResponse) => this.send(new HttpExchange(request, response)));
  }

  private async send(exchange: HttpExchange): Promise<void> {
    try {
      const registry = this.observability.registry!;
      const text = await registry.metrics();
      exchange.writeHead(200, { 'content-type': registry.contentType, 'cache-control': 'no-store' }).end(text);
    } catch (error) {
      exchange.sendJson(500, { message: callerErrorOf(error).message });
    }
  }
}
