import { Injectable, type Type } from '@nestjs/common';
import type { Agent } from '../../agents/agent.js';
import { AgentRegistry } from '../../agents/agent.registry.js';
import { BindingSettings } from '../bindings.settings.js';
import { bindingOf } from './binding-controller.decorator.js';
import type { HttpExchange } from './http-exchange.js';
import { HttpPaths, joinPath } from './http-paths.js';

/** Where each agent is. Every one has routes of its own, since a parameter there would take the app's requests too. */
@Injectable()
export class AgentPaths {
  private readonly byRoute = new Map<string, Agent | undefined>();

  constructor(
    private readonly settings: BindingSettings,
    private readonly registry: AgentRegistry,
    private readonly paths: HttpPaths,
  ) {}

  /** Callers look for `.well-known` at the origin and below whichever endpoint they were given. */
  wellKnownBases(): Map<string, Agent | undefined> {
    const served = [...this.bases()].map(([base, agent]) => [this.paths.served(base), agent] as const);
    return new Map([['', undefined], ...served]);
  }

  basesOf(controller: Type): string[] {
    return bindingOf(controller) ? [...this.bases().keys()] : [this.settings.path];
  }

  /** Goes by the route that matched, because only the app's router knows which spellings of a URL lead there. */
  agentAt({ route }: HttpExchange): Agent | undefined {
    if (!this.byRoute.has(route)) {
      const [, name] = route.slice(this.paths.mount.length).split('/');
      this.byRoute.set(route, this.registry.agents.get(name));
    }
    return this.byRoute.get(route);
  }

  /** Without the app's global prefix. The first names no agent. */
  private bases(): Map<string, Agent | undefined> {
    this.registry.loadFeatureAgents();
    const { path } = this.settings;
    const named = [...this.registry.agents].map(([id, agent]) => [joinPath(path, id), agent] as const);
    return new Map([[path, undefined], ...named]);
  }
}
