import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ProbeModule } from '../../test/probe/probe.module.js';
import { BenchSkills } from './bench.skills.js';

@Module({ imports: [ProbeModule], providers: [BenchSkills] })
class BenchModule {}

const app = await NestFactory.create(BenchModule, { logger: ['warn', 'error', 'fatal'] });
await app.listen(Number(process.env.PORT), '127.0.0.1');
