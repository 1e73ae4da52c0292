import { Controller, Get, ServiceUnavailableException } from '@nestjs/common';
import { A2aHealthIndicator } from './a2a.health.js';

interface Health {
  status: 'ok' | 'error';
  details?: object;
}

/** `/health/live` and `/health/ready`, for an application that lists it in `controllers` and has no checks of its own. */
@Controller('health')
export class A2aHealthController {
  constructor(private readonly a2a: A2aHealthIndicator) {}

  @Get('live')
  live(): Health {
    return { status: 'ok' };
  }

  @Get('ready')
  async ready(): Promise<Health> {
    const checks = (await Promise.all([this.a2a.database(), this.a2a.worker()])).flatMap((check) =>
      Object.entries(check),
    );
    const details = Object.fromEntries(checks);
    if (checks.every(([, { status }]) => status === 'up')) return { status: 'ok', details };
    throw new ServiceUnavailableException({ status: 'error', details } satisfies Health);
  }
}
