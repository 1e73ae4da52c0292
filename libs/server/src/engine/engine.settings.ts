import { sliceOfSettings } from '../options/slice.js';

export class EngineSettings extends sliceOfSettings(
  'limits',
  'push',
  'retention',
  'role',
  'shutdownGraceMs',
  'singleUser',
  'workerConcurrency',
) {}
