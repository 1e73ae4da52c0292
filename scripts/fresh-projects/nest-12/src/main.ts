import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { AppModule } from './app.module.js';
import { callAgent } from './call-agent.js';

await callAgent(await NestFactory.create(AppModule, new FastifyAdapter(), { logger: ['warn', 'error'] }));
console.log('The first example runs on Nest 12, ESM and Fastify');
