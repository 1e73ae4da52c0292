import { isJsonObject, type FieldViolation } from '@a2a/protocol';
import type { Type } from '@nestjs/common';
import { plainToInstance } from 'class-transformer';
import { getMetadataStorage, validate, ValidationTypes, type ValidationError } from 'class-validator';
import { targetConstructorToSchema } from 'class-validator-jsonschema';
import type { CompiledSchema } from './schema.js';

export function compileDto(dto: Type<object>): CompiledSchema {
  if (getMetadataStorage().getTargetValidationMetadatas(dto, '', true, false).length === 0) {
    throw new Error(`${dto.name} has no class-validator decorators, so none of its fields would get through`);
  }
  return {
    jsonSchema: jsonSchemaOf(dto, []),
    get hasCustomChecks() {
      let found = false;
      // This converter stands in for every validator that has none of its own.
      jsonSchemaOf(dto, [], { [ValidationTypes.CUSTOM_VALIDATION]: () => void (found = true) });
      return found;
    },
    async check(value, root) {
      if (!isJsonObject(value)) {
        return { violations: [{ field: root, description: 'must be an object, as a data part or as JSON text' }] };
      }
      const instance = plainToInstance(dto, withoutConstructorKeys(value));
      const errors = await validate(instance, { whitelist: true });
      return errors.length > 0 ? { violations: violationsOf(errors, root) } : { value: instance };
    },
  };
}

/** class-transformer drops such keys, but only after it has taken their values for classes. */
function withoutConstructorKeys(value: object): object {
  const json = JSON.stringify(value);
  if (!json.includes('"constructor":')) return value;
  return JSON.parse(json, (key, member: unknown) => (key === 'constructor' ? undefined : member)) as object;
}

function violationsOf(errors: ValidationError[], path: string): FieldViolation[] {
  return errors.flatMap(({ property, constraints = {}, children = [] }) => [
    ...Object.values(constraints).map((description) => ({ field: `${path}.${property}`, description })),
    ...violationsOf(children, `${path}.${property}`),
  ]);
}

/** Nested classes are written out in place, so that the schema stands alone. */
function jsonSchemaOf(dto: Type<object>, enclosing: Type<object>[], converters = {}): object {
  if (enclosing.includes(dto)) return { type: 'object' };
  return targetConstructorToSchema(dto, {
    additionalConverters: {
      ...converters,
      [ValidationTypes.NESTED_VALIDATION]: ({ propertyName }) => {
        // class-transformer does not say which class a property has, but it will make one.
        const sample = plainToInstance(dto, { [propertyName]: {} }) as Record<string, object>;
        const [nested = {}] = [sample[propertyName]].flat();
        return { type: 'object', ...jsonSchemaOf(nested.constructor as Type<object>, [...enclosing, dto], converters) };
      },
    },
  });
}
