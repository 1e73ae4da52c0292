import { ConsoleLogger, Logger, type LogLevel } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { optionsFromEnvironment } from 'nest-a2a';
import type { Config } from '../config/config.schema.js';
import { DEFAULT_HOST, DEFAULT_PORT, LOG_LEVELS, type ServeFlags } from '../flags.js';
import { moduleOptionsOf } from './module-options.js';
import { StandaloneModule } from './standalone.module.js';
import { TelemetryModule } from './telemetry/telemetry.module.js';

const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/;

/** Nest's account of its own modules and routes, which says nothing to someone who wrote none. */
const NEST_CONTEXTS = ['NestFactory', 'InstanceLoader', 'RoutesResolver', 'RouterExplorer', 'NestApplication'];

class ServerLogger extends ConsoleLogger {
  override log(message: unknown, ...rest: unknown[]): void {
    if (NEST_CONTEXTS.includes(rest.at(-1) as string)) super.verbose(message, ...rest);
    else super.log(message, ...rest);
  }
}

export async function startServer(given: Config | undefined, flags: ServeFlags): Promise<void> {
  const host = flags.host || (given?.server?.host ?? DEFAULT_HOST);
  const config = given ?? echoConfig(host);
  const options = moduleOptionsOf(config, flags);
  const logger = new ServerLogger({ logLevels: levelsFrom(flags.logLevel) });
  Logger.overrideLogger(logger);
  const telemetry = await TelemetryModule.start(options);
  const module = await StandaloneModule.of(config, { ...options, metrics: telemetry.metrics });
  module.imports!.push(telemetry.module);
  const app = await NestFactory.create(module, new ExpressAdapter(), { logger, abortOnError: false });
  try {
    await app.enableShutdownHooks().listen(flags.port ?? config.server?.port ?? DEFAULT_PORT, host);
  } catch (error) {
    await app.close().catch(() => {});
    throw error;
  }

  const origin = await app.getUrl();
  const url = new URL(options.path ?? '/', origin).href.replace(/\/$/, '');
  if (options.role === 'worker') return logger.log(`The worker is running. Health: ${origin}/health/ready`, 'Server');
  for (const id of Object.keys(config.agents)) logger.log(`Agent ${id}: ${url}/${id}`, 'Server');
  if (options.console) logger.log(`Console: ${url}/console`, 'Server');
  logger.log(`Listening at ${url}. Try: nest-a2a chat --url ${url}`, 'Server');
  if (options.auth === 'anonymous' && !LOOPBACK.test(host)) {
    const can = options.singleUser ? 'use the agents and, with singleUser, read every task' : 'use the agents';
    logger.warn(`Anyone who can reach this address can ${can}. Set auth to limit that`, 'Server');
  }
}

function echoConfig(host: string): Config {
  // A public URL means that a proxy lets others in.
  const singleUser = LOOPBACK.test(host) && !optionsFromEnvironment().publicUrl;
  return {
    auth: 'anonymous',
    singleUser,
    agents: { echo: { name: 'Echo', description: 'Returns what it is sent', echo: true } },
  };
}

function levelsFrom(least: ServeFlags['logLevel']): LogLevel[] {
  return LOG_LEVELS.slice(0, LOG_LEVELS.indexOf(least) + 1).map((level) => (level === 'info' ? 'log' : level));
}
