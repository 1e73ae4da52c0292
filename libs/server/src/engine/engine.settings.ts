import { sliceOfSettings } from '../options/slice.js';

export class EngineSettings extends sliceOfSettings(
  'limits',
  'retention',
  'role',
  'shutdownGraceMs',
  'singleUser',
  'workerConcurrency',
) {}
