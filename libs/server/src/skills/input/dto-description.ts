import type { Type } from '@nestjs/common';
import * as validators from 'class-validator';
import { targetConstructorToSchema, validationMetadataArrayToSchemas } from 'class-validator-jsonschema';
import { declaredClassesOf } from '../values/class-transformer/decorators.js';
import type { CompiledSchema } from './compiled-schema.js';
import { validatorsOf, type Validator } from './dto-classes.js';

const { CONDITIONAL_VALIDATION, CUSTOM_VALIDATION, NESTED_VALIDATION, WHITELIST } = validators.ValidationTypes;

/** These become a bare type, a description, or a format that JSON Schema does not define. */
const LOOSELY_DESCRIBED = new Set<string>([
  validators.IS_BASE64,
  validators.IS_BYTE_LENGTH,
  validators.IS_CREDIT_CARD,
  validators.IS_CURRENCY,
  validators.IS_ISBN,
  validators.IS_ISIN,
  validators.IS_JSON,
  validators.IS_LOWERCASE,
  validators.IS_MOBILE_PHONE,
  validators.IS_UPPERCASE,
  validators.IS_VARIABLE_WIDTH,
]);

const JSON_TYPES = new Map<unknown, object>([
  [String, { type: 'string' }],
  [Number, { type: 'number' }],
  [Boolean, { type: 'boolean' }],
]);

/** A DTO as JSON Schema. A validator that cannot be described is left out, and counts as a custom check. */
export function describeDto(dto: Type<object>): Omit<CompiledSchema, 'check'> {
  let hasCustomChecks = false;

  // Nested classes are written out in place, so that the schema stands alone.
  const schemaOf = (type: Type<object>, enclosing: Type<object>[]): object => {
    if (enclosing.includes(type)) return { type: 'object' };
    const convert = (validator: Validator): Record<string, unknown> => {
      if (validator.type === NESTED_VALIDATION) {
        const nested = declaredClassesOf(type, validator.propertyName).get('');
        hasCustomChecks ||= !nested;
        return { type: 'object', ...(nested && schemaOf(nested, [...enclosing, type])) };
      }
      const schema = converted(validator);
      hasCustomChecks ||= !schema || !isWhollyDescribed(validator);
      return { ...(schema ?? declaredTypeOf(validator)) };
    };
    const additionalConverters = Object.fromEntries(validatorsOf(type).map((each) => [nameOf(each), convert]));
    return targetConstructorToSchema(type, { additionalConverters });
  };

  return { jsonSchema: schemaOf(dto, []), hasCustomChecks };
}

/** The name under which the converter of a validator is looked up. */
function nameOf({ constraintCls, type }: Validator): string {
  return validators.getMetadataStorage().getTargetValidatorConstraints(constraintCls)[0]?.name ?? type;
}

/** What the library makes of one validator alone. Some of its converters throw on arguments that they do not expect. */
function converted(validator: Validator): object | undefined {
  class Alone {}
  const alone = { ...validator, target: Alone, propertyName: 'field', each: false };
  try {
    const schemas = validationMetadataArrayToSchemas([alone], { additionalConverters: { [CUSTOM_VALIDATION]: {} } });
    const schema = JSON.parse(JSON.stringify(schemas[Alone.name].properties!.field)) as object;
    const checksNothing = validator.type === WHITELIST || validator.type === CONDITIONAL_VALIDATION;
    return checksNothing || Object.keys(schema).length > 0 ? schema : undefined;
  } catch {
    return undefined;
  }
}

/** The converters pass over options, functions, dates and the flags of a pattern. */
function isWhollyDescribed({ type, name, constraintCls, constraints }: Validator): boolean {
  const given = (constraints as unknown[] | undefined) ?? [];
  const [first] = given;
  if (type === CONDITIONAL_VALIDATION) return name === validators.IS_OPTIONAL;
  if (type === validators.MATCHES) return first instanceof RegExp && !/[ims]/.test(first.flags);
  if (type === validators.ARRAY_UNIQUE)
    return !hasIdentifier(constraintCls as Type<validators.ValidatorConstraintInterface>);
  if (type === validators.IS_UUID) return first === undefined || first === 'all';
  return type === validators.IS_ENUM || (!LOOSELY_DESCRIBED.has(type) && given.flat().every(isPlainArgument));
}

/** `@ArrayUnique` does not record its function. Without one, it takes any two objects for different ones. */
function hasIdentifier(constraint: Type<validators.ValidatorConstraintInterface>): boolean {
  try {
    return !new constraint().validate([{}, {}]);
  } catch {
    return true;
  }
}

function isPlainArgument(argument: unknown): boolean {
  return ['string', 'number', 'boolean', 'undefined'].includes(typeof argument) || isEmptyOptions(argument);
}

function isEmptyOptions(argument: unknown): boolean {
  return argument?.constructor === Object && Object.keys(argument).length === 0;
}

function declaredTypeOf({ target, propertyName, each }: Validator): object {
  const declared: unknown = Reflect.getMetadata('design:type', (target as Type).prototype as object, propertyName);
  return (!each && JSON_TYPES.get(declared)) || {};
}
