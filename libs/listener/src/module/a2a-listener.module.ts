import { LISTENER_REGISTRATIONS, type ListenerRegistrations } from '@a2a/client';
import { runBeforeApp } from '@a2a/http';
import {
  Logger,
  Module,
  type DynamicModule,
  type FactoryProvider,
  type ModuleMetadata,
  type OnModuleInit,
} from '@nestjs/common';
import { DiscoveryModule, HttpAdapterHost, type AbstractHttpAdapter } from '@nestjs/core';
import type { Server } from 'node:http';
import { inspect } from 'node:util';
import type { A2aListenerOptions } from '../listener.options.js';
import { NotificationReceiver } from '../notification.receiver.js';
import { NotificationRefusal } from '../notification.refusal.js';
import { HandlerExplorer } from './handler.explorer.js';

export interface A2aListenerAsyncOptions extends Pick<ModuleMetadata, 'imports'> {
  inject?: FactoryProvider['inject'];
  useFactory: FactoryProvider<A2aListenerOptions>['useFactory'];
}

const logger = new Logger('A2aListener');

/** Receives agents' push notifications, and calls the methods decorated with `@OnTaskNotification`. */
@Module({
  imports: [DiscoveryModule],
  providers: [
    HandlerExplorer,
    { provide: LISTENER_REGISTRATIONS, inject: [NotificationReceiver], useFactory: registrationsOf },
  ],
  exports: [LISTENER_REGISTRATIONS],
})
export class A2aListenerModule implements OnModuleInit {
  constructor(
    private readonly receiver: NotificationReceiver,
    private readonly explorer: HandlerExplorer,
    private readonly adapterHost: HttpAdapterHost,
  ) {}

  static forRoot(options: A2aListenerOptions): DynamicModule {
    return A2aListenerModule.forRootAsync({ useFactory: () => options });
  }

  static forRootAsync({ imports, inject = [], useFactory }: A2aListenerAsyncOptions): DynamicModule {
    const receiver: FactoryProvider = {
      provide: NotificationReceiver,
      inject: [HttpAdapterHost, ...inject],
      async useFactory(adapterHost: HttpAdapterHost, ...injected) {
        const made = new NotificationReceiver(await useFactory(...injected), log);
        // Middleware, added before main.ts can add a body parser: the signature covers the bytes as they were sent.
        adapterHost.init$.subscribe(() => adapterHost.httpAdapter?.use(made.handle));
        return made;
      },
    };
    return { module: A2aListenerModule, global: true, imports, providers: [receiver] };
  }

  onModuleInit(): void {
    for (const handler of this.explorer.explore()) this.receiver.on(handler);
    const adapter = this.adapterHost.httpAdapter as AbstractHttpAdapter | null;
    if (adapter?.getType() !== 'express') return;
    runBeforeApp(adapter.getHttpServer() as Server, this.receiver.handle);
  }
}

function registrationsOf({ settings }: NotificationReceiver): ListenerRegistrations {
  const agents = Object.entries(settings.agents);
  return new Map(agents.map(([name, { token }]) => [name, { url: settings.url, token: token || undefined }]));
}

function log(error: Error): void {
  if (!(error instanceof NotificationRefusal)) return logger.error(error.message, inspect(error.cause ?? error));
  // The message can quote the request, so it is written as one JSON string.
  const cause = (error.cause as Error | undefined)?.message;
  logger.warn(`Refused a notification: ${JSON.stringify(cause ? `${error.message} (${cause})` : error.message)}`);
}
