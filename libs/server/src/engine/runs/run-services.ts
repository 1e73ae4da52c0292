import { Inject, Injectable } from '@nestjs/common';
import { Activities } from '../../concurrency/activities.js';
import { SETTINGS, type Settings } from '../../options/module.options.js';
import { Commits } from '../../storage/tasks/commits.js';
import { ProcessIdentity } from '../../storage/process-identity.js';
import { TaskReader } from '../../storage/tasks/task.reader.js';
import { TaskViews } from '../../storage/tasks/task.views.js';
import { TaskWriter } from '../../storage/tasks/task.writer.js';
import { Conversations } from '../conversations.js';
import { TaskRecovery } from './task-recovery.js';

/** What a run needs from the container. A run itself is a plain object, made once per turn. */
@Injectable()
export class RunServices {
  constructor(
    @Inject(SETTINGS) readonly settings: Settings,
    readonly process: ProcessIdentity,
    readonly writer: TaskWriter,
    readonly reader: TaskReader,
    readonly views: TaskViews,
    readonly commits: Commits,
    readonly conversations: Conversations,
    readonly recovery: TaskRecovery,
    readonly activities: Activities,
  ) {}
}
