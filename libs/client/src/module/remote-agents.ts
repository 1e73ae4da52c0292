import { Inject, Injectable, Optional } from '@nestjs/common';
import { A2aClient } from '../a2a.client.js';
import type { A2aClientModuleOptions } from './client-module-options.interface.js';
import { agentOptionsOf, CLIENT_OPTIONS } from './client-module.options.js';
import { LISTENER_REGISTRATIONS, type ListenerRegistrations } from './listener-registrations.js';

/** The configured agents, for code that chooses among them at run time. */
@Injectable()
export class RemoteAgents {
  readonly all: readonly A2aClient[];

  constructor(
    @Inject(CLIENT_OPTIONS) options: A2aClientModuleOptions,
    @Optional() @Inject(LISTENER_REGISTRATIONS) registrations?: ListenerRegistrations,
  ) {
    this.all = agentOptionsOf(options).map(
      (agent) => new A2aClient({ ...agent, listener: agent.listener ?? registrations?.get(agent.name!) }),
    );
  }

  get(name: string): A2aClient {
    const client = this.all.find((candidate) => candidate.name === name);
    if (client) return client;
    const names = this.all.map((candidate) => candidate.name).join(', ') || 'none';
    throw new Error(`No remote agent is named "${name}". Configured: ${names}`);
  }
}
