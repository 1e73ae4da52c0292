import { Logger, ValidationPipe } from '@nestjs/common';
import { ConfigService } from '@nestjs/config';
import { NestFactory } from '@nestjs/core';
import type { Config } from './app.config.js';
import { AppModule } from './app.module.js';

const app = await NestFactory.create(AppModule);
app.useGlobalPipes(new ValidationPipe()).enableShutdownHooks();
// /chat spends the agents' credentials and asks for none, so it stays on loopback.
await app.listen(app.get<ConfigService<Config, true>>(ConfigService).get('port', { infer: true }), '127.0.0.1');

const chat = `curl ${await app.getUrl()}/chat -H 'Content-Type: application/json' -d '${JSON.stringify({ message: '{"amount":100,"from":"USD","to":"EUR"}' })}'`;
Logger.log(`The orchestrator is running. Try it:\n\n  ${chat}\n`, 'Orchestrator');
