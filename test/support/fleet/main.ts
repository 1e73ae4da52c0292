import { Module, type INestApplication, type LogLevel } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { TerminusModule } from '@nestjs/terminus';
import { A2aHealthController, A2aModule, optionsFromEnvironment } from 'nest-a2a';
import { failIfTimersLinger } from '../lingering.js';
import { QueueHealthController } from './health.controller.js';
import type { Times } from './times.js';
import { NewerSkills, TroubleSkills } from './trouble.skills.js';

/** A pause between two tries during an outage may outlast the app. None is this long. */
const OUTAGE_PAUSE_MS = 3000;

@Module({
  imports: [
    TerminusModule.forRoot({ logger: false }),
    A2aModule.forRoot({
      agent: { name: 'Trouble', description: 'An agent whose skills give their workers trouble' },
      auth: 'anonymous',
      path: '/',
      ...optionsFromEnvironment(),
    }),
  ],
  controllers: [A2aHealthController, QueueHealthController],
  providers: [TroubleSkills, ...(process.env.NEWER_RELEASE ? [NewerSkills] : [])],
})
class AppModule {}

async function startWithoutHttp(): Promise<void> {
  const worker = await NestFactory.createApplicationContext(AppModule);
  worker.enableShutdownHooks();
}

async function createApp(logger: LogLevel[]): Promise<INestApplication> {
  if (!process.env.TIMES) return NestFactory.create(AppModule, { logger });
  const { createTimedApp } = await import('./timed-app.js');
  return createTimedApp(AppModule, JSON.parse(process.env.TIMES) as Times, logger);
}

async function start(): Promise<void> {
  const app = await createApp(['warn', 'error', 'fatal']);
  // After SIGTERM Nest ends the process. After this signal it ends only if nothing was left open.
  process.once('SIGHUP', () => void app.close().then(() => failIfTimersLinger(OUTAGE_PAUSE_MS)));
  await app.enableShutdownHooks(['SIGTERM']).listen(Number(process.env.PORT), '127.0.0.1');
}

await (process.env.WITHOUT_HTTP ? startWithoutHttp() : start());
