import { Logger } from '@nestjs/common';
import { ConfigService } from '@nestjs/config';
import { NestFactory } from '@nestjs/core';
import type { Config } from './app.config.js';
import { AppModule } from './app.module.js';

const app = await NestFactory.create(AppModule);
const config = app.get<ConfigService<Config, true>>(ConfigService);
const { host, port } = config.get('http', { infer: true });
const { url, agents } = config.get('listener', { infer: true });

await app.enableShutdownHooks().listen(port, host);
Logger.log(`Taking notifications from ${agents.agent.url} at ${url}`, 'NotificationListener');
