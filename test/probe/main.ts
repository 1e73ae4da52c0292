import { NestFactory } from '@nestjs/core';
import { ProbeModule } from './probe.module.js';

const app = await NestFactory.create(ProbeModule, { logger: ['warn', 'error', 'fatal'] });
await app.enableShutdownHooks().listen(Number(process.env.PORT ?? 3000), '127.0.0.1');
