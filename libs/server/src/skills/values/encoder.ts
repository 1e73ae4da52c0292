import { Parts } from '@a2a/protocol';
import type { Type } from '@nestjs/common';
import type { ClassTransformOptions } from 'class-transformer';
import { types } from 'node:util';
import { decoratedClassOf, type Fields } from './class-transformer/decorators.js';
import { viewOfInstance, viewOfRestored, type ClassView } from './class-view.js';

/** Part of a value would be lost. Running the skill again would not change that. */
export class UnsupportedValue extends TypeError {}

/** What JSON has no form for, and yet can be kept whole. */
export type Special = undefined | Date | Uint8Array | ArrayBuffer | Parts;

/**
 * Copies a value as JSON values, or throws with the path of the first thing in it that would be lost. Output, steps,
 * state and input all go through it, and differ only in how they write special values and class instances.
 */
export abstract class Encoder {
  private readonly path: (string | number)[] = [];
  private readonly enclosing: object[] = [];

  constructor(
    /** What an error calls the whole value. */
    private readonly root: string,
    protected readonly options: ClassTransformOptions,
  ) {}

  encode(value: unknown): unknown {
    if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value))
      return value;
    if (value === undefined) return this.special(value);
    if (typeof value !== 'object') throw this.refusal(typeof value === 'number' ? `${value}` : `a ${typeof value}`);
    if (this.enclosing.includes(value)) throw this.refusal('a circular reference');
    this.enclosing.push(value);
    try {
      return this.object(value as Fields);
    } finally {
      this.enclosing.pop();
    }
  }

  protected abstract special(value: Special): unknown;

  protected abstract view(view: ClassView): unknown;

  protected plain(fields: Fields): unknown {
    return this.members(fields);
  }

  protected instance(instance: Fields): unknown {
    if (typeof instance.toJSON === 'function' && !decoratedClassOf(instance.constructor as Type)) {
      const json: unknown = instance.toJSON();
      return json === instance ? this.plain(instance) : this.encode(json);
    }
    const type = Object.prototype.toString.call(instance).slice('[object '.length, -1);
    if (type !== 'Object') throw this.refusal(`of type ${type}`);
    const [fields, view] = [Object.keys(instance), viewOfInstance(instance, this.options)];
    // class-transformer would call it.
    const method = fields.find((field) => typeof instance[field] === 'function' && !view.hidden().includes(field));
    if (method) return this.member(method, instance[method]);
    if (fields.length === 0 && !view.className && hasGetter(instance)) {
      throw this.refusal(`a ${instance.constructor.name} with only private fields and no toJSON()`);
    }
    return this.view(view);
  }

  protected shownOf(view: ClassView): Fields {
    const shown = view.shown();
    if (shown) return shown;
    throw this.refusal(`a stored ${view.className} that needs its class, and not exactly one class has that name`);
  }

  protected members(fields: Fields): Fields {
    const copy: Fields = {};
    for (const key of Object.keys(fields)) {
      const value = this.member(key, fields[key]);
      // Assigning to that key would set the prototype.
      if (key === '__proto__')
        Object.defineProperty(copy, key, { value, enumerable: true, writable: true, configurable: true });
      else if (value !== undefined) copy[key] = value;
    }
    return copy;
  }

  protected refusal(what: string): UnsupportedValue {
    const path = this.path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
    return new UnsupportedValue(
      `${this.root}${path} is ${what}, which JSON cannot hold. Use JSON values, Dates or bytes`,
    );
  }

  private object(value: Fields): unknown {
    if (Array.isArray(value)) return Array.from(value, (item, index) => this.member(index, item) ?? null);
    if (!isPlain(value) || typeof value.toJSON === 'function') {
      return isSpecial(value) ? this.special(value) : this.instance(value);
    }
    const view = viewOfRestored(value, this.options);
    return view ? this.view(view) : this.plain(value);
  }

  private member(key: string | number, value: unknown): unknown {
    this.path.push(key);
    try {
      return this.encode(value);
    } finally {
      this.path.pop();
    }
  }
}

/** Not by `Object.prototype` itself, since a test runner's sandbox has its own. */
function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function isSpecial(value: unknown): value is Special {
  return types.isDate(value) || types.isUint8Array(value) || types.isArrayBuffer(value) || value instanceof Parts;
}

function hasGetter(instance: object): boolean {
  return Object.values(Object.getOwnPropertyDescriptors(Object.getPrototypeOf(instance))).some(
    (member) => 'get' in member,
  );
}

export function bufferOf(bytes: ArrayBufferView | ArrayBuffer): Buffer {
  return ArrayBuffer.isView(bytes) ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength) : Buffer.from(bytes);
}
