import pg from 'pg';
import type { SchemaNames } from '../schema-names.js';
import { OWN_TYPES } from './type-parsers.js';

/** `pg` keeps the process id that the server greeted it with, although its types do not say so. */
export type ClientClass = new (config?: pg.ClientConfig) => pg.Client & { processID?: number };

/** Those of `pg.defaults` that say how a session behaves. The others say how to reach a server, and still apply. */
const SESSION_DEFAULTS = {
  binary: false,
  client_encoding: '',
  options: undefined,
  query_timeout: false,
  statement_timeout: false,
  lock_timeout: false,
  idle_in_transaction_session_timeout: false,
};

/** The class of every connection. It works in the chosen schema, and takes nothing from how the app has set up `pg`. */
export function clientClassFor(schema: SchemaNames): ClientClass {
  return class extends pg.Client {
    constructor(config?: pg.ClientConfig) {
      // No option can turn a default off. They are read only here, so the app never sees them changed.
      const appDefaults = { ...pg.defaults };
      Object.assign(pg.defaults, SESSION_DEFAULTS);
      try {
        super({ ...config, types: OWN_TYPES });
      } finally {
        for (const name of Object.keys(SESSION_DEFAULTS))
          Reflect.set(pg.defaults, name, Reflect.get(appDefaults, name));
      }
    }

    override query(query: unknown, ...rest: unknown[]): never {
      return super.query(...([moved(query, schema), ...rest] as Parameters<pg.Client['query']>)) as never;
    }
  };
}

function moved(query: unknown, schema: SchemaNames): unknown {
  if (typeof query === 'string') return schema.statement(query);
  // Only BullMQ's statements come as a Query, and they name no schema.
  if (query instanceof pg.Query) return query;
  return { ...(query as pg.QueryConfig), text: schema.statement((query as pg.QueryConfig).text) };
}
