import { SetMetadata, type Type } from '@nestjs/common';
import { BindingSettings } from '../bindings.settings.js';

type Condition = (settings: BindingSettings) => boolean;

const SERVED_IF = Symbol('A2A served if');

/** Controllers are declared before the options are known. One whose condition then fails gets no routes. */
export function ServedIf(condition: Condition): ClassDecorator {
  return SetMetadata(SERVED_IF, condition);
}

export function isServed(controller: Type, settings: BindingSettings): boolean {
  return (Reflect.getMetadata(SERVED_IF, controller) as Condition | undefined)?.(settings) ?? true;
}
