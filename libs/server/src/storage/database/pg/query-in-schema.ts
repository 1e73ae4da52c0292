import pg from 'pg';

/** What a session of the queues' own would have. It holds until the end of the transaction, and returns no row. */
const SETTINGS = `
  SELECT WHERE set_config('search_path', $1, true) || set_config('synchronous_commit', 'off', true) IS NULL`;

/** `pg` hands its connection to any query with a `submit` of its own, as it does for pg-cursor. */
class QueryInSchema extends pg.Query {
  constructor(
    private readonly schema: string,
    config: pg.QueryConfig,
  ) {
    super({ ...config, queryMode: 'extended' } as pg.QueryConfig);
  }

  override submit = (connection: pg.Connection): void => {
    connection.stream.cork();
    connection.parse({ name: '', text: SETTINGS, types: [] }, true);
    connection.bind({ values: [this.schema] }, true);
    connection.execute({}, true);
    pg.Query.prototype.submit.call(this, connection);
    connection.stream.uncork();
  };
}

/**
 * Runs one of BullMQ's statements, which name no schema, on a session that is shared with other clients. The setting
 * and the statement go out as one pipeline, which is one transaction and one round trip: a pooler cannot part them,
 * and a process that freezes leaves no transaction open. With the `pipeline` option of `pg`, each would be a
 * transaction of its own, or need a BEGIN and a COMMIT that a freeze can come between.
 */
export function queryInSchema(
  pool: pg.Pool,
  schema: string,
  text: string,
  values?: unknown[],
): Promise<pg.QueryResult> {
  // A pool answers with a promise whatever it is given, although its types say otherwise.
  const results: unknown = pool.query(new QueryInSchema(schema, { text, values }));
  return (results as Promise<[setting: unknown, statement: pg.QueryResult]>).then(([, result]) => result);
}
