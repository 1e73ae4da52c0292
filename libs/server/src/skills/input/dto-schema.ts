import { isJsonObject, type FieldViolation } from '@a2a/protocol';
import type { Type } from '@nestjs/common';
import { validate, type ValidationError } from 'class-validator';
import { inputInstanceOf } from '../values/class-transformer/decorators.js';
import type { CompiledSchema } from './compiled-schema.js';
import { validatorsOf } from './dto-classes.js';
import { describeDto } from './dto-description.js';

export function compileDto(dto: Type<object>): CompiledSchema {
  if (validatorsOf(dto).length === 0) {
    throw new Error(`${dto.name} has no class-validator decorators, so none of its fields would get through`);
  }
  return {
    ...describeDto(dto),
    async check(value, root) {
      if (!isJsonObject(value)) {
        return { violations: [{ field: root, description: 'must be an object, as a data part or as JSON text' }] };
      }
      const instance = inputInstanceOf(dto, copyOf(value));
      const errors = await validate(instance, { whitelist: true });
      return errors.length > 0 ? { violations: violationsOf(errors, root) } : { value: instance };
    },
  };
}

/** class-transformer deletes a discriminator from what it is given, and takes the value of a `constructor` for a class. */
function copyOf(value: object): object {
  const json = JSON.stringify(value);
  if (!json.includes('"constructor":')) return JSON.parse(json) as object;
  return JSON.parse(json, (key, member: unknown) => (key === 'constructor' ? undefined : member)) as object;
}

function violationsOf(errors: ValidationError[], path: string): FieldViolation[] {
  return errors.flatMap(({ property, constraints = {}, children = [] }) => [
    ...Object.values(constraints).map((description) => ({ field: `${path}.${property}`, description })),
    ...violationsOf(children, `${path}.${property}`),
  ]);
}
