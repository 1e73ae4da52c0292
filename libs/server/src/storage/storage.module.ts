import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Activities } from '../concurrency/activities.js';
import { Database } from './database/database.js';
import { LivenessTimes } from './liveness-times.js';
import { DirectLink } from './liveness/direct-link.js';
import { Membership } from './liveness/membership.js';
import { MemoryBudget } from './memory/memory-budget.js';
import { ProcessIdentity } from './process-identity.js';
import { Queues } from './queues/queues.js';
import { TaskJobs } from './queues/task-jobs.js';
import { TaskLines } from './queues/task-lines.js';
import { KeyStore } from './secrets/key.store.js';
import { SecretBox } from './secrets/secret-box.js';
import { Storage } from './storage.js';
import { StorageSettings } from './storage.settings.js';
import { ClaimReader } from './tasks/claim.reader.js';
import { Commits } from './tasks/commits.js';
import { LogReader } from './tasks/log.reader.js';
import { TaskLister } from './tasks/task.lister.js';
import { TaskReader } from './tasks/task.reader.js';
import { TaskViews } from './tasks/task.views.js';
import { TaskWriter } from './tasks/task.writer.js';
import { TurnReader } from './tasks/turn.reader.js';

const SHARED = [
  Activities,
  ClaimReader,
  Commits,
  Database,
  KeyStore,
  LivenessTimes,
  LogReader,
  Membership,
  MemoryBudget,
  ProcessIdentity,
  Queues,
  SecretBox,
  Storage,
  TaskJobs,
  TaskLines,
  TaskLister,
  TaskReader,
  TaskViews,
  TaskWriter,
  TurnReader,
];

/** Connections, statements, queues and liveness. */
@Module({ imports: [DiscoveryModule], providers: [StorageSettings, DirectLink, ...SHARED], exports: SHARED })
export class StorageModule {}
