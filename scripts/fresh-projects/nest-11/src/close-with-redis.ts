import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { A2aModule } from 'nest-a2a';
import { callAgent } from './call-agent';
import { InvoiceService, InvoiceSkills } from './invoice.skills';
import { failIfTimersLinger } from './lingering';

// TypeORM 0.3 holds this project to ioredis 5, which the package's own tests do not meet.
@Module({
  imports: [
    A2aModule.forRoot({
      agent: { name: 'Invoices', description: 'Has its queues on Redis' },
      auth: 'anonymous',
      database: { embedded: 'memory://' },
      redis: process.argv[2],
    }),
  ],
  providers: [InvoiceSkills, InvoiceService],
})
class RedisModule {}

void NestFactory.create(RedisModule, { logger: ['warn', 'error'] })
  .then(callAgent)
  .then(() => console.log('The first example runs with Redis and ioredis 5'))
  .then(() => failIfTimersLinger());
