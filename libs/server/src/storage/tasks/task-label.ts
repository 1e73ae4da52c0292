import type { TaskHead } from './task-record.js';

/** How a log line names a task. It uses the key, which unlike the id is never a caller's text. */
export function labelOf({ key, agent, skill }: Pick<TaskHead, 'key' | 'agent' | 'skill'>): string {
  return `task=${key} agent=${agent} skill=${skill}`;
}
