import { SetMetadata, type Type } from '@nestjs/common';
import type { Settings } from '../../options/module.options.js';

type Condition = (settings: Settings) => boolean;

const SERVED_IF = Symbol('A2A served if');

/** Controllers are declared before the options are known. One whose condition then fails gets no routes. */
export function ServedIf(condition: Condition): ClassDecorator {
  return SetMetadata(SERVED_IF, condition);
}

export function isServed(controller: Type, settings: Settings): boolean {
  return (Reflect.getMetadata(SERVED_IF, controller) as Condition | undefined)?.(settings) ?? true;
}
