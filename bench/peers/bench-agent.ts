import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { llmSkill } from 'nest-a2a/ai';
import { ProbeModule } from '../../test/probe/probe.module.js';
import { BenchSkills } from './bench.skills.js';

const { MODEL_URL: baseUrl } = process.env;
const model = baseUrl && ({ provider: 'openai-compatible', baseUrl, name: 'scripted' } as const);
const llm = model
  ? [llmSkill({ id: 'llm', description: 'Asks the scripted model', instructions: 'Answer.', model })]
  : [];

@Module({ imports: [ProbeModule], providers: [BenchSkills, ...llm] })
class BenchModule {}

const app = await NestFactory.create(BenchModule, { logger: ['warn', 'error', 'fatal'] });
await app.listen(Number(process.env.PORT), '127.0.0.1');
