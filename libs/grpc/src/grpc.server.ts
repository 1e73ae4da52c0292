import { importWithPeers, OwnPortBinding } from '@a2a/server';
import { Inject, Injectable, type BeforeApplicationShutdown, type OnApplicationBootstrap } from '@nestjs/common';
import { isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { GRPC_SETTINGS, type GrpcSettings } from './grpc.options.js';
import type { RunningServer } from './serve.js';

const PEERS = { '@grpc/grpc-js': 1, '@bufbuild/protobuf': 2 };
const ANY_HOST = ['0.0.0.0', '::'];

/** Listens from the application's start to its end, and puts its address on the cards. */
@Injectable()
export class GrpcServer implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private running?: RunningServer;

  constructor(
    @Inject(GRPC_SETTINGS) private readonly settings: GrpcSettings,
    private readonly engine: OwnPortBinding,
  ) {
    if (!engine.settings.versions.includes('1.0')) throw new Error("A2aGrpcModule needs '1.0' among the versions");
  }

  async onApplicationBootstrap(): Promise<void> {
    if (this.engine.settings.role === 'worker') return;
    const { host, port, tls, publicAddress } = this.settings;
    const { serve } = await importWithPeers('nest-a2a/grpc', PEERS, () => import('./serve.js'));
    const running = (this.running = await serve(this.engine, addressOf(host, port), tls));
    this.engine.interfaces.elsewhere.add((mountUrl) => ({
      url: publicAddress ?? addressOf(this.hostFor(mountUrl), running.port),
      protocolBinding: 'GRPC',
      protocolVersion: '1.0',
    }));
  }

  /** By now the engine has ended every stream, and it still reads the store for the calls in flight. */
  async beforeApplicationShutdown(): Promise<void> {
    await this.running?.close();
  }

  private hostFor(mountUrl: string | undefined): string {
    if (!ANY_HOST.includes(this.settings.host)) return this.settings.host;
    return mountUrl && URL.canParse(mountUrl) ? new URL(mountUrl).hostname : hostname();
  }
}

function addressOf(host: string, port: number): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
