import { Inject, type Type } from '@nestjs/common';
import { SETTINGS, type Settings } from './module.options.js';

/** A provider class that holds the named options and no others. Each layer extends one. */
export function sliceOfSettings<Name extends keyof Settings>(...names: Name[]): Type<Pick<Settings, Name>> {
  class Slice {
    constructor(@Inject(SETTINGS) settings: Settings) {
      for (const name of names) Reflect.set(this, name, settings[name]);
    }
  }
  return Slice as Type as Type<Pick<Settings, Name>>;
}
