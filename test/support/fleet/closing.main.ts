import { BullModule } from '@nestjs/bullmq';
import { Module, type DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Redis } from 'ioredis';
import { A2aHealthController, A2aModule, optionsFromEnvironment } from 'nest-a2a';
import { A2aGrpcModule } from 'nest-a2a/grpc';
import { failIfTimersLinger } from '../lingering.js';
import { TroubleSkills } from './trouble.skills.js';

const { HOST_REDIS, HOST_LENDS, GRPC_PORT, CLOSE_AT_ONCE, PORT } = process.env;
const hostClient = HOST_LENDS === 'client' ? new Redis(HOST_REDIS!) : undefined;

const extras: DynamicModule[] = [];
if (HOST_REDIS) extras.push(BullModule.forRoot({ connection: hostClient ?? { url: HOST_REDIS } }));
if (GRPC_PORT) extras.push(A2aGrpcModule.forRoot({ host: '127.0.0.1', port: Number(GRPC_PORT) }));

@Module({
  imports: [
    A2aModule.forRoot({
      agent: { name: 'Closing', description: 'An agent whose process must end once it is closed' },
      auth: 'anonymous',
      path: '/',
      ...optionsFromEnvironment(),
    }),
    ...extras,
  ],
  controllers: [A2aHealthController],
  providers: [TroubleSkills],
})
class AppModule {}

async function close(): Promise<void> {
  await app.close();
  hostClient?.disconnect();
  void failIfTimersLinger();
}

const app = await NestFactory.create(AppModule, { logger: ['warn', 'error', 'fatal'] });
process.once('SIGHUP', () => void close());
await app.listen(Number(PORT), '127.0.0.1');
if (CLOSE_AT_ONCE) await close();
