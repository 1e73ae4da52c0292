import { Injectable } from '@nestjs/common';
import type { AbstractHttpAdapter } from '@nestjs/core';
import { AgentRegistry } from '../agents/agent.registry.js';
import { HttpExchange, type AppRequest, type AppResponse } from '../bindings/http/http-exchange.js';
import { HttpPaths, joinPath } from '../bindings/http/http-paths.js';
import { renderPage, type Page } from './console.page.js';
import { ConsoleSettings } from './console.settings.js';
import type { PageSetup } from './page.contract.js';

/** Serves the page. A browser cannot present a token for it, and it holds no task, so like the card it meets no guard. */
@Injectable()
export class ConsoleRoutes {
  private page?: Promise<Page>;

  constructor(
    private readonly settings: ConsoleSettings,
    private readonly registry: AgentRegistry,
    private readonly paths: HttpPaths,
  ) {}

  register(adapter: AbstractHttpAdapter): void {
    if (!this.settings.console || this.settings.role === 'worker') return;
    const path = joinPath(this.paths.mount, 'console');
    const serve = async (request: AppRequest, response: AppResponse): Promise<void> => {
      const { headers, html } = await (this.page ??= renderPage(this.setup()));
      new HttpExchange(request, response).writeHead(200, headers).end(html);
    };
    adapter.get(path, serve);
    if (!ignoresTrailingSlash(adapter)) adapter.get(`${path}/`, serve);
  }

  private setup(): PageSetup {
    const check = this.settings.console?.operator;
    return { agents: [...this.registry.agents.keys()], operator: check && ('tokens' in check ? 'token' : 'function') };
  }
}

/** Fastify does so only when told to, and then refuses the second route as a duplicate. */
function ignoresTrailingSlash(adapter: AbstractHttpAdapter): boolean {
  type Routing = { ignoreTrailingSlash?: boolean; routerOptions?: Routing };
  const { initialConfig } = adapter.getInstance<{ initialConfig?: Routing }>();
  return Boolean(initialConfig?.ignoreTrailingSlash || initialConfig?.routerOptions?.ignoreTrailingSlash);
}
