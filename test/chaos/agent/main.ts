import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { A2aHealthController, A2aModule, optionsFromEnvironment } from 'nest-a2a';
import { TrialSkills } from './trial.skills.js';

const { auth, ...options } = optionsFromEnvironment();

@Module({
  imports: [
    A2aModule.forRoot({
      agent: { name: 'Trial', description: 'The agent of the fault trial' },
      auth: auth!,
      ...options,
    }),
  ],
  controllers: [A2aHealthController],
  providers: [TrialSkills],
})
class TrialModule {}

const app = await NestFactory.create(TrialModule, { logger: ['warn', 'error', 'fatal'] });
await app.enableShutdownHooks().listen(Number(process.env.PORT), '127.0.0.1');
