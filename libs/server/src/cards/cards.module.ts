import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { AuthModule } from '../auth/auth.module.js';
import { StorageModule } from '../storage/storage.module.js';
import { AgentInterfaces } from './agent-interfaces.js';
import { CardService } from './card.service.js';
import { CardSigner } from './card.signer.js';
import { CardSettings } from './cards.settings.js';

/** Describes the agents. */
@Module({
  imports: [AgentsModule, AuthModule, StorageModule],
  providers: [AgentInterfaces, CardService, CardSettings, CardSigner],
  exports: [AgentInterfaces, CardService],
})
export class CardsModule {}
