import { sliceOfSettings } from '../options/slice.js';

export class StorageSettings extends sliceOfSettings(
  'database',
  'redis',
  'role',
  'secret',
  'signingKeys',
  'versions',
) {}
