import { A2aError } from '../errors.js';
import { isDeeperThan, isJsonObject, type JsonObject } from '../json.js';

export interface RequestLimits {
  jsonDepth: number;
  parts: number;
  idLength: number;
}

const MAX_INT32 = 2 ** 31 - 1;
const TIMESTAMP = /^([1-9]\d{3}-\d\d-\d\d)T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;
const LAST_TIME = Date.parse('9999-12-31T23:59:59.999Z');
const UNSTORABLE = /[\p{Cc}\p{Cs}]/u;
const snakeNames = new Map<string, string>();

function snakeCase(name: string): string {
  let snake = snakeNames.get(name);
  if (!snake) snakeNames.set(name, (snake = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)));
  return snake;
}

/** Control characters and half surrogates do not survive a text column, a header or a log line. */
export function isStorableId(id: string): boolean {
  return !UNSTORABLE.test(id);
}

/**
 * Reads one object of a request without coercing anything. A null is an absent field, a name may be in snake_case,
 * unknown fields are ignored, and every refusal gives the field's path.
 */
export class Fields {
  private constructor(
    private readonly source: JsonObject,
    private readonly path: string,
    readonly limits: RequestLimits,
  ) {}

  static of(params: unknown, limits: RequestLimits): Fields {
    const source = params ?? {};
    if (!isJsonObject(source)) throw A2aError.invalidField('params', 'must be an object');
    if (isDeeperThan(limits.jsonDepth, source)) {
      throw A2aError.invalidField('params', `is nested deeper than the limit of ${limits.jsonDepth} levels`);
    }
    return new Fields(source, '', limits);
  }

  invalid(name: string, description: string): A2aError {
    return A2aError.invalidField(name ? this.path + name : this.path.slice(0, -1), description);
  }

  missing(name: string): never {
    throw this.invalid(name, 'is required');
  }

  isNull(name: string): boolean {
    return this.source[name] === null;
  }

  value(name: string): unknown {
    return this.source[name] ?? this.source[snakeCase(name)] ?? undefined;
  }

  string(name: string): string | undefined {
    const value = this.value(name);
    if (value === undefined || typeof value === 'string') return value;
    throw this.invalid(name, 'must be a string');
  }

  /** A string whose empty form, as protobuf clients send it, means absent. */
  text(name: string): string | undefined {
    return this.string(name) || undefined;
  }

  id(name: string): string | undefined {
    const id = this.text(name);
    if (id === undefined) return undefined;
    const { idLength } = this.limits;
    if (id.length > idLength) throw this.invalid(name, `is longer than the limit of ${idLength} characters`);
    if (!isStorableId(id)) throw this.invalid(name, 'must not hold control characters');
    return id;
  }

  requiredId(name: string): string {
    return this.id(name) ?? this.missing(name);
  }

  boolean(name: string): boolean | undefined {
    const value = this.value(name);
    if (value === undefined || typeof value === 'boolean') return value;
    throw this.invalid(name, 'must be true or false');
  }

  /** ProtoJSON and query strings write integers as strings too. */
  integer(name: string, min: number, max = MAX_INT32): number | undefined {
    const given = this.value(name);
    if (given === undefined) return undefined;
    const value = typeof given === 'string' && /^-?\d+$/.test(given) ? Number(given) : given;
    if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) return value;
    throw this.invalid(name, `must be a whole number from ${min} to ${max}`);
  }

  strings(name: string): string[] | undefined {
    const value = this.value(name);
    if (value === undefined) return undefined;
    if (!Array.isArray(value) || value.some((item) => typeof item !== 'string')) {
      throw this.invalid(name, 'must be a list of strings');
    }
    return value.length > 0 ? (value as string[]) : undefined;
  }

  /** A free-form object, whose keys are kept as they are. */
  record(name: string): JsonObject | undefined {
    const value = this.value(name);
    if (value === undefined || isJsonObject(value)) return value;
    throw this.invalid(name, 'must be an object');
  }

  object(name: string): Fields | undefined {
    const value = this.record(name);
    return value && new Fields(value, `${this.path}${name}.`, this.limits);
  }

  requiredObject(name: string): Fields {
    return this.object(name) ?? this.missing(name);
  }

  objects(name: string, limit = Infinity): Fields[] {
    const value = this.value(name) ?? [];
    if (!Array.isArray(value)) throw this.invalid(name, 'must be a list');
    if (value.length > limit) throw this.invalid(name, `has more than the limit of ${limit} items`);
    return value.map((item, index) => {
      if (!isJsonObject(item)) throw this.invalid(`${name}[${index}]`, 'must be an object');
      return new Fields(item, `${this.path}${name}[${index}].`, this.limits);
    });
  }

  /** One of several names for a value. */
  choice<T>(name: string, choices: ReadonlyMap<unknown, T>): T | undefined {
    const given = this.value(name);
    if (given === undefined || choices.has(given)) return choices.get(given);
    const names = [...choices].filter(([key, value]) => typeof key === 'string' && value).map(([key]) => key);
    throw this.invalid(name, `must be one of ${names.join(', ')}`);
  }

  /** Takes the URL-safe, unpadded and line-wrapped forms too, and gives the standard one. */
  base64(name: string): string | undefined {
    const given = this.string(name);
    if (given === undefined) return undefined;
    const standard = Buffer.from(given, 'base64').toString('base64');
    if (standard === given) return given;
    const digits = given.replace(/\s/g, '').replace(/={1,2}$/, '');
    if (/[^\w+/-]/.test(digits) || digits.length % 4 === 1) throw this.invalid(name, 'must be base64');
    return standard;
  }

  timestamp(name: string): string | undefined {
    const given = this.text(name);
    if (given === undefined) return undefined;
    const [, day] = TIMESTAMP.exec(given) ?? [];
    const time = Date.parse(given);
    // Date.parse() would read 31 February as a day in March.
    if (!(time <= LAST_TIME) || new Date(day).toJSON()?.startsWith(day) !== true) {
      throw this.invalid(name, 'must be an ISO 8601 time, such as 2027-01-31T09:30:00Z');
    }
    return new Date(time).toISOString();
  }
}
