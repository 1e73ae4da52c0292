import { Module } from '@nestjs/common';
import { ConfigModule, ConfigService } from '@nestjs/config';
import { TerminusModule } from '@nestjs/terminus';
import { A2aListenerModule } from 'nest-a2a/listener';
import { appConfig, type Config } from './app.config.js';
import { HealthController } from './health.controller.js';
import { TaskLog } from './task-log.js';

@Module({
  imports: [
    ConfigModule.forRoot({ load: [appConfig], isGlobal: true }),
    A2aListenerModule.forRootAsync({
      inject: [ConfigService],
      useFactory: (config: ConfigService<Config, true>) => config.get('listener', { infer: true }),
    }),
    TerminusModule,
  ],
  controllers: [HealthController],
  providers: [TaskLog],
})
export class AppModule {}
