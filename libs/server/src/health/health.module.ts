import { Module } from '@nestjs/common';
import { EngineModule } from '../engine/engine.module.js';
import { StorageModule } from '../storage/storage.module.js';
import { A2aHealthIndicator } from './a2a.health.js';

@Module({ imports: [EngineModule, StorageModule], providers: [A2aHealthIndicator], exports: [A2aHealthIndicator] })
export class HealthModule {}
