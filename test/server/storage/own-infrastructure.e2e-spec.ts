import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { BullModule, getQueueToken, Processor, WorkerHost } from '@nestjs/bullmq';
import { getDataSourceToken, TypeOrmModule } from '@nestjs/typeorm';
import type { Job, Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { Column, Entity, PrimaryGeneratedColumn, type DataSource } from 'typeorm';
import { skill, startApp, type TestApp } from '../../support/app.js';
import {
  createDatabase,
  createRedis,
  gate,
  hasPostgres,
  hasRedis,
  outputOf,
  skipUnless,
  type TestDatabase,
  type TestRedis,
} from '../../support/index.js';

@Entity('task')
class HostTask {
  @PrimaryGeneratedColumn() id!: number;
  @Column('text') title!: string;
}

const mailed = gate<string>();

@Processor('mail')
class MailProcessor extends WorkerHost {
  async process(job: Job) {
    mailed.open(job.data.to);
  }
}

skipUnless(hasPostgres && hasRedis, describe)('a service with its own TypeORM and BullMQ', () => {
  let database: TestDatabase;
  let redis: TestRedis;
  let host: TestApp;

  beforeAll(async () => {
    [database, redis] = await Promise.all([createDatabase(), createRedis()]);
    host = await startApp({
      imports: [
        TypeOrmModule.forRoot({ type: 'postgres', url: database.url, entities: [HostTask], synchronize: true }),
        BullModule.forRoot({ connection: { url: redis.url } }),
        BullModule.registerQueue({ name: 'mail' }),
      ],
      options: { database: 'host' },
      providers: [MailProcessor, skill('later', (text) => text, { durable: true })],
    });
  });
  afterAll(async () => {
    await host.close();
    await Promise.all([database.remove(), redis.remove()]);
  });

  it("keeps tasks in the host's database, out of its schema and its DataSource", async () => {
    expect(outputOf(await host.rpc.send('hi'))).toBe('hi');
    const dataSource = host.app.get<DataSource>(getDataSourceToken());
    await dataSource.synchronize();
    await dataSource.getRepository(HostTask).save({ title: 'mine' });
    expect(dataSource.entityMetadatas.map(({ name }) => name)).toEqual(['HostTask']);
    expect(await database.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")).toEqual([
      { tablename: 'task' },
    ]);
    expect(await database.query('SELECT skill FROM a2a.task')).toEqual([{ skill: 'later' }]);
  });

  it("shares the host's Redis under a prefix of its own, and leaves the host's queues there", async () => {
    await host.app.get<Queue>(getQueueToken('mail')).add('welcome', { to: 'ann' });
    expect(await mailed.opened).toBe('ann');
    const client = new Redis(redis.url);
    const keys = await client.keys('*').finally(() => client.disconnect());
    expect(keys).toEqual(
      expect.arrayContaining([expect.stringMatching(/^bull:mail:/), expect.stringMatching(/^\{a2a-/)]),
    );
  });
});
