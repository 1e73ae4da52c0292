import pg from 'pg';

/** What a session of the queues' own would have. It holds until the end of the transaction, and returns no row. */
const SETTINGS = `
  SELECT WHERE set_config('search_path', $1, true) || set_config('synchronous_commit', 'off', true) IS NULL`;

/**
 * Runs one of BullMQ's statements, which name no schema, on a session that is shared with other clients. The setting
 * and the statement go out as one pipeline, which is one transaction and one round trip: a pooler cannot part them,
 * and a process that freezes leaves no transaction open.
 */
export function queryInQueueSchema(
  pool: pg.Pool,
  schema: string,
  text: string,
  values?: unknown[],
): Promise<pg.QueryResult> {
  const statement = new pg.Query({ text, values, queryMode: 'extended' } as pg.QueryConfig);
  const submit = statement.submit.bind(statement);
  statement.submit = (connection) => {
    connection.stream.cork();
    connection.parse({ name: '', text: SETTINGS, types: [] }, true);
    connection.bind({ values: [schema] }, true);
    connection.execute({}, true);
    submit(connection);
    connection.stream.uncork();
  };
  // A pool answers with a promise whatever it is given, although its types say otherwise.
  const results = pool.query(statement) as unknown as Promise<[setting: unknown, statement: pg.QueryResult]>;
  return results.then(([, result]) => result);
}
