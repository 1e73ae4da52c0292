import { Injectable, type OnModuleInit } from '@nestjs/common';
import { A2aService, type TaskEvent } from 'nest-a2a';

@Injectable()
export class AuditService implements OnModuleInit {
  readonly trail: TaskEvent[] = [];

  constructor(private readonly a2a: A2aService) {}

  onModuleInit(): void {
    this.a2a.onTaskEvent((event) => this.trail.push(event));
  }
}
