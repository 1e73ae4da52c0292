import { sliceOfSettings } from '../options/slice.js';

export class BindingSettings extends sliceOfSettings(
  'auth',
  'bindings',
  'console',
  'controllerDecorators',
  'keepAliveMs',
  'limits',
  'path',
  'publicUrl',
  'role',
  'singleUser',
  'versions',
) {}
