import { LISTENER_REGISTRATIONS, type ListenerRegistrations } from '@a2a/client';
import { runBeforeApp } from '@a2a/http';
import {
  ConfigurableModuleBuilder,
  Global,
  Logger,
  Module,
  type ConfigurableModuleAsyncOptions,
  type OnModuleInit,
} from '@nestjs/common';
import { DiscoveryModule, HttpAdapterHost, type AbstractHttpAdapter } from '@nestjs/core';
import type { Server } from 'node:http';
import { inspect } from 'node:util';
import type { A2aListenerOptions } from '../listener-options.interface.js';
import { NotificationReceiver } from '../notification.receiver.js';
import { NotificationRefusal } from '../notification.refusal.js';
import { HandlerExplorer } from './handler.explorer.js';

/** What `useClass` and `useExisting` of `A2aListenerModule.forRootAsync()` name. */
export interface A2aListenerOptionsFactory {
  createA2aListenerOptions(): A2aListenerOptions | Promise<A2aListenerOptions>;
}

export interface A2aListenerAsyncOptions extends ConfigurableModuleAsyncOptions<
  A2aListenerOptions,
  'createA2aListenerOptions'
> {}

const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } = new ConfigurableModuleBuilder<A2aListenerOptions>({
  moduleName: 'A2aListener',
})
  .setClassMethodName('forRoot')
  .setFactoryMethodName('createA2aListenerOptions')
  .build();

const logger = new Logger('A2aListener');

/** Receives agents' push notifications, and calls the methods decorated with `@OnTaskNotification`. */
@Global()
@Module({
  imports: [DiscoveryModule],
  providers: [
    HandlerExplorer,
    { provide: NotificationReceiver, inject: [MODULE_OPTIONS_TOKEN, HttpAdapterHost], useFactory: mountedReceiver },
    { provide: LISTENER_REGISTRATIONS, inject: [NotificationReceiver], useFactory: registrationsOf },
  ],
  exports: [LISTENER_REGISTRATIONS],
})
export class A2aListenerModule extends ConfigurableModuleClass implements OnModuleInit {
  constructor(
    private readonly receiver: NotificationReceiver,
    private readonly explorer: HandlerExplorer,
    private readonly adapterHost: HttpAdapterHost,
  ) {
    super();
  }

  onModuleInit(): void {
    for (const handler of this.explorer.explore()) this.receiver.on(handler);
    const adapter = this.adapterHost.httpAdapter as AbstractHttpAdapter | null;
    if (adapter?.getType() !== 'express') return;
    runBeforeApp(adapter.getHttpServer() as Server, this.receiver.handle);
  }
}

function mountedReceiver(options: A2aListenerOptions, adapterHost: HttpAdapterHost): NotificationReceiver {
  const receiver = new NotificationReceiver(options, log);
  // Middleware, added before main.ts can add a body parser: the signature covers the bytes as they were sent.
  adapterHost.init$.subscribe(() => adapterHost.httpAdapter?.use(receiver.handle));
  return receiver;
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
