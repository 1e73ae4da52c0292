import { Controller, Get } from '@nestjs/common';
import { HealthCheckService, type HealthCheckResult } from '@nestjs/terminus';

@Controller('health')
export class HealthController {
  constructor(private readonly health: HealthCheckService) {}

  /** The listener depends on nothing: while an agent's keys are out of reach, only that agent is asked to retry. */
  @Get(['live', 'ready'])
  check(): Promise<HealthCheckResult> {
    return this.health.check([]);
  }
}
