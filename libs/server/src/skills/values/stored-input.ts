import type { Type } from '@nestjs/common';
import type { Fields } from './class-transformer/decorators.js';
import { UnsupportedValue } from './encoder.js';
import type { SerializerOptions } from './sent-value.js';
import { decodeValue, StoringEncoder, type Classes } from './stored-value.js';

/** What a skill declares about its input. */
export interface InputForm {
  /** Its DTO and the DTOs inside that. */
  classes: Classes;
  /** Set where pipes make the input. Their result is stored in any case, since they do not run again on a worker. */
  piped?: { type?: Type };
  options: SerializerOptions;
}

class InputEncoder extends StoringEncoder {
  private readonly names: Map<unknown, string>;

  constructor(private readonly form: InputForm) {
    super('The input, after its pipes,', form.options);
    this.names = new Map([...form.classes].map(([name, type]) => [type, name]));
  }

  /** What a long number that was sent as a string usually becomes. */
  override encode(value: unknown): unknown {
    return typeof value === 'bigint' ? this.bigint(value) : super.encode(value);
  }

  protected override instance(instance: Fields): unknown {
    const name = this.names.get(instance.constructor);
    if (name !== undefined) return this.instanceOf(name, instance);
    if (!this.form.piped) throw this.refusal('an instance of a class that is no DTO');
    return super.instance(instance);
  }
}

/** Undefined if it would not come back as it is, and so has to be read from the message again. */
export function encodeInput(value: unknown, form: InputForm): string | undefined {
  const { type } = form.piped ?? {};
  // An entity that a pipe has loaded, for one.
  const isOfType = !!type && value instanceof type && !('toJSON' in value) && isOtherClass(value, form.classes);
  try {
    return JSON.stringify([new InputEncoder(form).encode(isOfType ? { ...value } : value), isOfType]);
  } catch (error) {
    if (form.piped || !(error instanceof UnsupportedValue)) throw error;
    return undefined;
  }
}

export function decodeInput(json: string, { classes, piped }: InputForm): unknown {
  const [value, isOfType] = decodeValue<[unknown, boolean]>(json, classes);
  const isPlain = isOfType && Object.getPrototypeOf(value) === Object.prototype;
  return isPlain && piped?.type ? Object.setPrototypeOf(value, piped.type.prototype as object) : value;
}

function isOtherClass(value: object, classes: Classes): boolean {
  const isObject = Object.prototype.toString.call(value) === '[object Object]';
  return isObject && value.constructor !== Object && ![...classes.values()].includes(value.constructor as Type);
}
