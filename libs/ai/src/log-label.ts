import type { TaskContext } from 'nest-a2a';
import { labelOf } from '../../server/src/storage/tasks/task-label.js';

export function logLabelOf({ id, agentId, skillId }: TaskContext): string {
  return labelOf({ key: id, agent: agentId, skill: skillId });
}
