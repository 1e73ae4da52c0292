import { labelOf } from '@a2a/server';
import type { TaskContext } from 'nest-a2a';

export function logLabelOf({ id, agentId, skillId }: TaskContext): string {
  return labelOf({ key: id, agent: agentId, skill: skillId });
}
