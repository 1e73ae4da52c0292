import { sliceOfSettings } from '../options/slice.js';

export class TelemetrySettings extends sliceOfSettings('logTasks', 'metrics') {}
