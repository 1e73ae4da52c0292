import { sliceOfSettings } from '../options/slice.js';

export class StorageSettings extends sliceOfSettings(
  'database',
  'push',
  'redis',
  'role',
  'secret',
  'signCards',
  'signingKeys',
  'versions',
) {}
