import type { Report } from '../report.js';
import type { Stage } from '../stage.js';

export type Suite = (stage: Stage, report: Report) => Promise<void>;

export const SDK = 'SDK on Postgres';
