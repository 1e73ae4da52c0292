import type { FieldViolation } from '@a2a/protocol';

export type Verdict = { value: unknown } | { violations: FieldViolation[] };

/** Checks a value. The fields of its violations start with `root`. */
export type Check = (value: unknown, root: string) => Verdict | Promise<Verdict>;

export interface CompiledSchema {
  check: Check;
  /** Absent where the schema's library cannot describe it. */
  jsonSchema?: object;
  /** Whether it has checks that are code, which `jsonSchema` leaves out. */
  hasCustomChecks: boolean;
}
