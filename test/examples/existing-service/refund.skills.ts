import { Inject, Injectable, Scope, UseGuards, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { REQUEST } from '@nestjs/core';
import { AgentSkill } from 'nest-a2a';
import type { User } from './app-auth.js';

@Injectable()
export class StaffGuard implements CanActivate {
  canActivate(context: ExecutionContext) {
    const { user } = context.switchToHttp().getRequest<{ user: User }>();
    return user.username.endsWith('@staff');
  }
}

@Injectable({ scope: Scope.REQUEST })
export class RefundSkills {
  constructor(@Inject(REQUEST) private readonly request: { user: User }) {}

  @AgentSkill({ id: 'refund', description: 'Refunds an invoice', durable: true })
  @UseGuards(StaffGuard)
  refund(invoice: string) {
    return `${this.request.user.username} refunded ${invoice}`;
  }
}
