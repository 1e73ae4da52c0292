import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { AppModule } from './app.module.js';
import { callAgent, missOptionalPeers } from './call-agent.js';

await callAgent(await NestFactory.create(AppModule, new FastifyAdapter(), { logger: ['warn', 'error'] }));
console.log('The first example runs on Nest 12, ESM and Fastify');
await missOptionalPeers();
// A boot that fails late leaves its database open, as it would for the moment before a real service dies of it.
process.exit(0);
