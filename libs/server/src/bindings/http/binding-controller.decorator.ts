import { applyDecorators, SetMetadata, UseFilters, type Type } from '@nestjs/common';
import { servesBinding, type BindingName } from '../../options/binding.options.js';
import { A2aController } from './a2a-controller.decorator.js';
import { RefusalFilter } from './refusal.filter.js';
import { ServedIf } from './served-if.decorator.js';

const BINDING = 'a2a:binding';

/** A controller whose routes each agent has, unless the app turns the binding off. */
export function BindingController(binding: BindingName): ClassDecorator {
  return applyDecorators(
    A2aController(),
    SetMetadata(BINDING, binding),
    UseFilters(new RefusalFilter(binding)),
    ServedIf((settings) => servesBinding(binding, settings)),
  );
}

export function bindingOf(controller: Type): BindingName | undefined {
  return Reflect.getMetadata(BINDING, controller) as BindingName | undefined;
}
