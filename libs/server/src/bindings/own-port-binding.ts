import { Injectable } from '@nestjs/common';
import { HttpAdapterHost, type AbstractHttpAdapter } from '@nestjs/core';
import type { AddressInfo, Server } from 'node:net';
import { Server as TlsServer } from 'node:tls';
import { AgentInterfaces } from '../cards/agent-interfaces.js';
import { BindingSettings } from './bindings.settings.js';
import { DetachedGate } from './detached-gate.js';
import { Dispatcher } from './dispatcher.js';
import { HttpPaths, joinPath } from './http/http-paths.js';
import { RequestMemory } from './request-memory.js';

/** What a binding that listens on a port of its own, from a module of its own, needs of the engine. */
@Injectable()
export class OwnPortBinding {
  constructor(
    readonly settings: BindingSettings,
    readonly gate: DetachedGate,
    readonly dispatcher: Dispatcher,
    readonly memory: RequestMemory,
    readonly interfaces: AgentInterfaces,
    private readonly paths: HttpPaths,
    private readonly adapterHost: HttpAdapterHost,
  ) {}

  /** The path at which the app would have been asked for this tenant over HTTP. */
  endpointOf(tenant: string | undefined): string {
    return joinPath(this.paths.mount, tenant ?? '') || '/';
  }

  /** Where a caller who knows this machine by `hostname` finds the HTTP endpoints, if there are any. */
  mountUrl(hostname: string): string | undefined {
    if (this.settings.publicUrl) return this.settings.publicUrl.replace(/\/+$/, '');
    const server = (this.adapterHost.httpAdapter as AbstractHttpAdapter | null)?.getHttpServer() as Server | undefined;
    const port = (server?.address() as AddressInfo | null)?.port;
    return port
      ? `${server instanceof TlsServer ? 'https' : 'http'}://${hostname}:${port}${this.paths.mount}`
      : undefined;
  }
}
