import { sliceOfSettings } from '../options/slice.js';

export class StorageSettings extends sliceOfSettings(
  'database',
  'limits',
  'push',
  'redis',
  'role',
  'secret',
  'signCards',
  'signingKeys',
  'versions',
) {}
