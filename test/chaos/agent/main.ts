import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { A2aHealthController, A2aModule, optionsFromEnvironment } from 'nest-a2a';
import { STALL_MS } from '../evidence.js';
import { TrialSkills } from './trial.skills.js';

const { auth, ...options } = optionsFromEnvironment();

@Module({
  imports: [
    A2aModule.forRoot({
      agent: { name: 'Trial', description: 'The agent of the fault trial' },
      auth: auth!,
      ...options,
      limits: { stallMs: STALL_MS },
      // Callers tell a quiet stream from a frozen process by these.
      keepAliveMs: 2000,
    }),
  ],
  controllers: [A2aHealthController],
  providers: [TrialSkills],
})
class TrialModule {}

const app = await NestFactory.create(TrialModule, { logger: ['warn', 'error', 'fatal'] });
await app.enableShutdownHooks().listen(Number(process.env.PORT), '127.0.0.1');
