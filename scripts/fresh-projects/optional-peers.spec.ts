import { getQueueToken } from '@nestjs/bullmq';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { Test } from '@nestjs/testing';
import type { Queue } from 'bullmq';
import { A2aModule } from 'nest-a2a';
import { AppModule } from './app.module';

jest.setTimeout(90_000);

it('lends a queue to @nestjs/bullmq, and stays out of the document of @nestjs/swagger', async () => {
  const imports = [AppModule, A2aModule.registerQueue({ skill: 'audit' })];
  const app = (await Test.createTestingModule({ imports }).compile()).createNestApplication();
  expect(SwaggerModule.createDocument(app, new DocumentBuilder().build()).paths).toEqual({});
  await app.init();
  try {
    expect(await app.get<Queue>(getQueueToken('audit')).getWaitingCount()).toBe(0);
  } finally {
    await app.close();
  }
});
