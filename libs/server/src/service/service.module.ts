import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { EngineModule } from '../engine/engine.module.js';
import { StorageModule } from '../storage/storage.module.js';
import { WebhooksModule } from '../webhooks/webhooks.module.js';
import { A2aService } from './a2a.service.js';
import { MessageMemory } from './message-memory.js';
import { SkillQueues } from './skill-queues.js';

/** What the application's own code uses. */
@Module({
  imports: [AgentsModule, EngineModule, StorageModule, WebhooksModule],
  providers: [A2aService, MessageMemory, SkillQueues],
  exports: [A2aService, SkillQueues],
})
export class ServiceModule {}
