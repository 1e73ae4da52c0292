import { Logger, ValidationPipe } from '@nestjs/common';
import { ConfigService } from '@nestjs/config';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import type { Config } from './app.config.js';
import { AppModule } from './app.module.js';

// /chat spends the agents' credentials and asks for none: it stays on loopback, and takes no form that a page could post.
const app = await NestFactory.create<NestExpressApplication>(AppModule, { bodyParser: false });
app.useBodyParser('json').useGlobalPipes(new ValidationPipe()).enableShutdownHooks();
await app.listen(app.get<ConfigService<Config, true>>(ConfigService).get('port', { infer: true }), '127.0.0.1');

const chat = `curl ${await app.getUrl()}/chat -H 'Content-Type: application/json' -d '${JSON.stringify({ message: '{"amount":100,"from":"USD","to":"EUR"}' })}'`;
Logger.log(`The orchestrator is running. Try it:\n\n  ${chat}\n`, 'Orchestrator');
