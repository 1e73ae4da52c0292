import { AgentEntity } from './entities/agent.entity.js';
import { DepartureEntity } from './entities/departure.entity.js';
import { EraEntity } from './entities/era.entity.js';
import { EventEntity } from './entities/event.entity.js';
import { IncidentEntity } from './entities/incident.entity.js';
import { ProcessEntity } from './entities/process.entity.js';
import { SigningKeyEntity } from './entities/signing-key.entity.js';
import { StepEntity } from './entities/step.entity.js';
import { TaskEntity } from './entities/task.entity.js';
import { TurnEntity } from './entities/turn.entity.js';
import { WebhookEntity } from './entities/webhook.entity.js';
import { Tasks1798761600000 } from './migrations/1798761600000-tasks.js';
import { Webhooks1798761700000 } from './migrations/1798761700000-webhooks.js';
import { Agents1799060000000 } from './migrations/1799060000000-agents.js';
import { TaskCounts1799060100000 } from './migrations/1799060100000-task-counts.js';
import { Inputs1799060200000 } from './migrations/1799060200000-inputs.js';
import { InputBytes1799070000000 } from './migrations/1799070000000-input-bytes.js';
import { Lines1799070100000 } from './migrations/1799070100000-lines.js';
import { Eras1799070200000 } from './migrations/1799070200000-eras.js';

export const ENTITIES = [
  TaskEntity,
  TurnEntity,
  EventEntity,
  StepEntity,
  IncidentEntity,
  ProcessEntity,
  EraEntity,
  DepartureEntity,
  AgentEntity,
  WebhookEntity,
  SigningKeyEntity,
];

export const MIGRATIONS = [
  Tasks1798761600000,
  Webhooks1798761700000,
  Agents1799060000000,
  TaskCounts1799060100000,
  Inputs1799060200000,
  InputBytes1799070000000,
  Lines1799070100000,
  Eras1799070200000,
];
