import { Logger } from '@nestjs/common';
import { ConfigService } from '@nestjs/config';
import { NestFactory } from '@nestjs/core';
import type { Config } from './app.config.js';
import { AppModule } from './app.module.js';
import { welcome } from './welcome.js';

const app = await NestFactory.create(AppModule);
const config = app.get<ConfigService<Config, true>>(ConfigService);
const { host, port } = config.get('http', { infer: true });

await app.enableShutdownHooks().listen(port, host);
Logger.log(welcome(await app.getUrl(), config.get('a2a', { infer: true })), 'SampleAgent');
