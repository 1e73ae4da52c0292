import { Controller, Get } from '@nestjs/common';
import { HealthCheckService, type HealthCheckResult } from '@nestjs/terminus';
import { A2aHealthIndicator } from 'nest-a2a';

@Controller('health')
export class HealthController {
  constructor(
    private readonly checks: HealthCheckService,
    private readonly ownAgent: A2aHealthIndicator,
  ) {}

  /** The remote agents are left out: one that is down fails its own calls, and no more. */
  @Get('ready')
  ready(): Promise<HealthCheckResult> {
    return this.checks.check([() => this.ownAgent.database(), () => this.ownAgent.worker()]);
  }
}
