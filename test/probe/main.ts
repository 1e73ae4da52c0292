import { NestFactory } from '@nestjs/core';
import { ProbeModule } from './probe.module.js';

const adapter =
  process.env.PROBE_ADAPTER === 'fastify'
    ? new (await import('@nestjs/platform-fastify')).FastifyAdapter()
    : new (await import('@nestjs/platform-express')).ExpressAdapter();
const app = await NestFactory.create(ProbeModule, adapter, { logger: ['warn', 'error', 'fatal'] });
await app.enableShutdownHooks().listen(Number(process.env.PORT ?? 3000), '127.0.0.1');
