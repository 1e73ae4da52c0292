import { Parts } from '@a2a/protocol';
import type { ClassSerializerContextOptions } from '@nestjs/common';
import { types } from 'node:util';
import type { Fields } from './class-transformer/decorators.js';
import type { ClassView } from './class-view.js';
import { bufferOf, Encoder, type Special } from './encoder.js';

/** Those of the global `ClassSerializerInterceptor`, and over them a skill's `@SerializeOptions()`. */
export type SerializerOptions = ClassSerializerContextOptions;

class SendingEncoder extends Encoder {
  protected special(value: Special): unknown {
    if (value === undefined) return undefined;
    if (value instanceof Parts) return { parts: this.encode(value.parts) };
    if (!types.isDate(value)) return bufferOf(value).toJSON();
    if (Number.isNaN(value.getTime())) throw this.refusal('an invalid Date');
    return value.toISOString();
  }

  protected view(view: ClassView): unknown {
    return this.members(this.shownOf(view));
  }

  protected override plain(fields: Fields): unknown {
    const { excludePrefixes } = this.options;
    if (!excludePrefixes) return this.members(fields);
    const shown = Object.entries(fields).filter(([key]) => !excludePrefixes.some((prefix) => key.startsWith(prefix)));
    return this.members(Object.fromEntries(shown));
  }
}

/** A value as a caller may see it. It is a copy, so that streams show what is stored, whatever the skill does next. */
export function sentValueOf<T>(value: T, root: string, options: SerializerOptions): T {
  return new SendingEncoder(root, options).encode(value) as T;
}
