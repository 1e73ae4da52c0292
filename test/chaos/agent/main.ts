import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { TerminusModule } from '@nestjs/terminus';
import { A2aModule, optionsFromEnvironment } from 'nest-a2a';
import { HealthController } from '../../probe/health.controller.js';
import { TrialSkills } from './trial.skills.js';

const { auth, ...options } = optionsFromEnvironment();

@Module({
  imports: [
    TerminusModule.forRoot({ logger: false }),
    A2aModule.forRoot({
      agent: { name: 'Trial', description: 'The agent of the fault trial' },
      auth: auth!,
      ...options,
    }),
  ],
  controllers: [HealthController],
  providers: [TrialSkills],
})
class TrialModule {}

const app = await NestFactory.create(TrialModule, { logger: ['warn', 'error', 'fatal'] });
await app.enableShutdownHooks().listen(Number(process.env.PORT), '127.0.0.1');
