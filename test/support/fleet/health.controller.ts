import { Controller, Get } from '@nestjs/common';
import { HealthCheckService, type HealthCheckResult } from '@nestjs/terminus';
import { A2aHealthIndicator } from 'nest-a2a';

@Controller()
export class QueueHealthController {
  constructor(
    private readonly health: HealthCheckService,
    private readonly a2a: A2aHealthIndicator,
  ) {}

  @Get('queue-health')
  queue(): Promise<HealthCheckResult> {
    return this.health.check([() => this.a2a.queue()]);
  }
}
