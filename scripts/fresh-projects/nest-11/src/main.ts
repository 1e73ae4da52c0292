import { NestFactory } from '@nestjs/core';
import { AppModule } from './app.module';
import { callAgent } from './call-agent';

void NestFactory.create(AppModule, { logger: ['warn', 'error'] })
  .then(callAgent)
  .then(() => console.log('The first example runs on Nest 11, CommonJS and Express'));
