import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { AuthModule } from '../auth/auth.module.js';
import { SkillExplorer } from '../skills/skill.explorer.js';
import { AgentRegistry } from './agent.registry.js';
import { AgentsSettings } from './agents.settings.js';

/** The agents and skills that the application declares. */
@Module({
  imports: [DiscoveryModule, AuthModule],
  providers: [AgentsSettings, AgentRegistry, SkillExplorer],
  exports: [AgentRegistry],
})
export class AgentsModule {}
