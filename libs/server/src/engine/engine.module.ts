import { Module, type BeforeApplicationShutdown, type OnApplicationBootstrap } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { Routine } from '../concurrency/routine.js';
import { StorageModule } from '../storage/storage.module.js';
import { AgentClaim } from './agent-claim.js';
import { Conversations } from './conversations.js';
import { Engine } from './engine.js';
import { EngineSettings } from './engine.settings.js';
import { TaskEvents } from './events/task-events.js';
import { Admission } from './intake/admission.js';
import { TaskIntake } from './intake/task-intake.js';
import { TaskService } from './intake/task.service.js';
import { JobReplacer } from './recovery/job.replacer.js';
import { Poller } from './recovery/poller.js';
import { Reconciler } from './recovery/reconciler.js';
import { TaskSweeper } from './recovery/task.sweeper.js';
import { Housekeeper } from './retention/housekeeper.js';
import { RunReader } from './runs/run.reader.js';
import { RunWriter } from './runs/run.writer.js';
import { StepCleaner } from './runs/step-cleaner.js';
import { TaskRecovery } from './runs/task-recovery.js';
import { TaskRunner } from './runs/task.runner.js';
import { TaskFeed } from './streams/task-feed.js';
import { TaskStreams } from './streams/task-streams.js';
import { TurnResults } from './streams/turn-results.js';
import { TaskAccess } from './task-access.js';
import { TaskStarter } from './workers/task.starter.js';
import { TaskWorker } from './workers/task.worker.js';

const SHARED = [
  Admission,
  Conversations,
  Engine,
  EngineSettings,
  Housekeeper,
  TaskAccess,
  TaskEvents,
  TaskFeed,
  TaskRunner,
  TaskService,
  TaskWorker,
];
const OWN = [
  AgentClaim,
  JobReplacer,
  Poller,
  Reconciler,
  RunReader,
  RunWriter,
  StepCleaner,
  TaskIntake,
  TaskRecovery,
  TaskStarter,
  TaskStreams,
  TaskSweeper,
  TurnResults,
];

/** Every rule about tasks: intake, runs, streams, workers, recovery and retention. */
@Module({ imports: [AgentsModule, StorageModule], providers: [...SHARED, ...OWN], exports: SHARED })
export class EngineModule implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly routines: Routine[];

  constructor(sweeper: TaskSweeper, replacer: JobReplacer, poller: Poller, housekeeper: Housekeeper) {
    this.routines = [sweeper.routine, replacer.routine, poller.routine, housekeeper.routine];
  }

  onApplicationBootstrap(): void {
    for (const routine of this.routines) routine.start();
  }

  beforeApplicationShutdown(): void {
    for (const routine of this.routines) void routine.stop();
  }
}
