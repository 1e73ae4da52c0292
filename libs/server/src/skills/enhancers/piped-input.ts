import type { Type } from '@nestjs/common';
import { decodeValue, encodeValue } from '../../runs/stored-value.js';

/** What the pipes made of a skill's input is stored, since they do not run again on a worker. */
export function encodeInput(value: unknown, declaredType?: Type): string {
  const isInstance = declaredType !== undefined && value instanceof declaredType && !('toJSON' in value);
  return `[${encodeValue(value, 'The input, after its pipes,')},${isInstance}]`;
}

/** An instance of the parameter's own class is one again. Those inside it are plain objects, as in a step's result. */
export function decodeInput(json: string, declaredType?: Type): unknown {
  const [value, isInstance] = decodeValue<[unknown, boolean]>(json);
  const isPlain = isInstance && Object.getPrototypeOf(value) === Object.prototype;
  return isPlain && declaredType ? Object.setPrototypeOf(value, declaredType.prototype as object) : value;
}
