import { Body, Controller, Get, Module, Post, type DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';

@Controller()
class HostController {
  @Get('health/ready')
  ready(): object {
    return { status: 'ok' };
  }

  @Post('orders')
  order(@Body() order: object): object {
    return order;
  }
}

async function agentModule(database: string): Promise<DynamicModule> {
  const { A2aModule } = await import('nest-a2a');
  return A2aModule.forRoot({
    agent: { name: 'Guest', description: 'An idle agent' },
    auth: 'anonymous',
    database,
    secret: process.env.A2A_SECRET,
  });
}

/** A service with routes of its own, and with the module added if it is given a database. */
const { DATABASE_URL, PORT } = process.env;

@Module({ imports: DATABASE_URL ? [await agentModule(DATABASE_URL)] : [], controllers: [HostController] })
class HostModule {}

const app = await NestFactory.create(HostModule, { logger: ['warn', 'error', 'fatal'] });
await app.listen(Number(PORT), '127.0.0.1');
