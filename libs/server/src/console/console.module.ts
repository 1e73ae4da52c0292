import type { Provider } from '@nestjs/common';
import { ConsoleRoutes } from './console.routes.js';
import { OperatorActions } from './operator/operator.actions.js';
import { OperatorGate } from './operator/operator.gate.js';
import { TaskInspector } from './operator/task.inspector.js';
import { WorkloadInspector } from './operator/workload.inspector.js';

export const CONSOLE_PROVIDERS: Provider[] = [
  ConsoleRoutes,
  OperatorActions,
  OperatorGate,
  TaskInspector,
  WorkloadInspector,
];
