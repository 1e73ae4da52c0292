import type { AgentInterface } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { Agent } from '../agents/agent.js';
import { AgentRegistry } from '../agents/agent.registry.js';
import { servesBinding } from '../options/binding.options.js';
import { CardSettings } from './cards.settings.js';

const WEBSOCKET_BINDING = 'https://a2a-protocol.org/bindings/experimental-websocket/v1';

/** An interface on a port of its own. It is given the mount's URL, if there is one, for the name of the host. */
export type InterfaceSource = (mountUrl: string | undefined) => Omit<AgentInterface, 'tenant'>;

/** The interfaces at which an agent really answers. */
@Injectable()
export class AgentInterfaces {
  readonly elsewhere = new Set<InterfaceSource>();

  constructor(
    private readonly settings: CardSettings,
    private readonly registry: AgentRegistry,
  ) {}

  /** Newest version first, since clients take the first that they can use. */
  of(agent: Agent, mountUrl: string | undefined): AgentInterface[] {
    const tenant = agent === this.registry.defaultAgent ? undefined : agent.id;
    const onHttp = mountUrl === undefined ? [] : this.at(tenant ? `${mountUrl}/${tenant}` : mountUrl);
    const others = [...this.elsewhere].map((source) => ({ ...source(mountUrl), tenant }));
    return [...onHttp, ...others].sort((a, b) => b.protocolVersion.localeCompare(a.protocolVersion));
  }

  private at(url: string): AgentInterface[] {
    const { settings } = this;
    const interfaces = settings.versions.map((version) => [url, 'JSONRPC', version]);
    if (servesBinding('rest', settings)) interfaces.push([url, 'HTTP+JSON', '1.0']);
    if (servesBinding('webSocket', settings) && settings.versions.includes('1.0')) {
      interfaces.push([`${url.replace(/^http/, 'ws')}/ws`, WEBSOCKET_BINDING, '1.0']);
    }
    return interfaces.map(([url, protocolBinding, protocolVersion]) => ({ url, protocolBinding, protocolVersion }));
  }
}
