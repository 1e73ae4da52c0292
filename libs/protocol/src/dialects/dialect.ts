import type { StreamResponse } from '../model/event.js';
import type { Operation, Requests, Results, StreamingOperation, UnaryOperation } from '../model/operations.js';
import type { Fields } from './fields.js';

export const PROTOCOL_VERSIONS = ['1.0', '0.3', '0.1'] as const;
export type ProtocolVersion = (typeof PROTOCOL_VERSIONS)[number];

/** Gives the stream results that say one event. `final` marks the last event of its stream. */
export type EventWriter = (event: StreamResponse, final: boolean) => unknown[];

/** Translates between one version's wire shapes and the model, which is version 1.0 as plain objects. */
export interface Dialect {
  version: ProtocolVersion;
  /** By JSON-RPC method name. */
  methods: ReadonlyMap<string, Operation>;
  /** A reader for each operation in `methods`. */
  read: { [O in Operation]?: (params: Fields) => Requests[O] };
  /** A result that has no writer is sent as the model has it. */
  write: { [O in UnaryOperation]?: (result: Results[O]) => unknown };
  writeEvent: EventWriter;
  /** A writer for one stream, where how an event is said depends on those before it. */
  eventWriter?(operation: StreamingOperation): EventWriter;
}
