import { Module } from '@nestjs/common';
import { ConfigModule, ConfigService } from '@nestjs/config';
import { TerminusModule } from '@nestjs/terminus';
import { A2aModule } from 'nest-a2a';
import { A2aClientModule } from 'nest-a2a/client';
import { appConfig, type Config } from './app.config.js';
import { ChatController } from './chat/chat.controller.js';
import { HealthController } from './health.controller.js';
import { ConsultSkill } from './panel/consult.skill.js';
import { Panel } from './panel/panel.js';

@Module({
  imports: [
    ConfigModule.forRoot({ load: [appConfig], isGlobal: true }),
    A2aClientModule.forRootAsync({
      names: ['first', 'second'],
      inject: [ConfigService],
      useFactory: (config: ConfigService<Config, true>) => config.get('client', { infer: true }),
    }),
    A2aModule.forRootAsync({
      inject: [ConfigService],
      useFactory: (config: ConfigService<Config, true>) => ({
        ...config.get('a2a', { infer: true }),
        agent: { id: 'orchestrator', name: 'Orchestrator', description: 'Consults two other agents' },
      }),
    }),
    TerminusModule,
  ],
  controllers: [ChatController, HealthController],
  providers: [Panel, ConsultSkill],
})
export class AppModule {}
