import { EventEntity } from './entities/event.entity.js';
import { IncidentEntity } from './entities/incident.entity.js';
import { ProcessEntity } from './entities/process.entity.js';
import { StepEntity } from './entities/step.entity.js';
import { TaskEntity } from './entities/task.entity.js';
import { TurnEntity } from './entities/turn.entity.js';
import { Tasks1798761600000 } from './migrations/1798761600000-tasks.js';

export const ENTITIES = [TaskEntity, TurnEntity, EventEntity, StepEntity, IncidentEntity, ProcessEntity];

export const MIGRATIONS = [Tasks1798761600000];
