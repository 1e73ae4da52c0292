import type { DataSource } from 'typeorm';
import { z } from 'zod';
import { count, text } from './schema-types.js';

export const DEFAULT_DATA_DIR = '.a2a';
export const DEFAULT_SCHEMA = 'a2a';

/** Short enough for what is added to it, since Postgres cuts a name at 63 bytes. */
const schemaName = z
  .string()
  .regex(/^[a-z_][a-z\d_]{0,47}$/, 'must be 1 to 48 lower-case letters, digits or "_", and not begin with a digit')
  .refine(
    (name) => !/^(public$|information_schema$|pg_)|(^|_)bullmq$/.test(name),
    'is kept for Postgres or for BullMQ',
  );

const postgresUrl = z.string().regex(/^postgres(ql)?:\/\//, 'must be a postgres:// URL');

const dataSource = z.custom<DataSource>(
  (value) => (value as DataSource | undefined)?.options?.type === 'postgres',
  'must be a TypeORM DataSource for Postgres',
);

const shorthand = z
  .string()
  .regex(/^(embedded$|host$|postgres(ql)?:\/\/)/, "must be a postgres:// URL, 'host' or 'embedded'")
  .transform((choice) => {
    if (choice === 'embedded') return { embedded: DEFAULT_DATA_DIR };
    return choice === 'host' ? { dataSource: 'host' as const } : { url: choice };
  });

const longhand = z
  .strictObject({
    url: postgresUrl.optional(),
    dataSource: z.union([z.literal('host'), dataSource], "must be 'host' or a DataSource for Postgres").optional(),
    embedded: text.optional(),
    schema: schemaName.default(DEFAULT_SCHEMA),
    directUrl: postgresUrl.optional(),
    poolSize: count.default(5),
    migrate: z.boolean().default(true),
  })
  .refine(
    ({ url, dataSource, embedded }) => [url, dataSource, embedded].filter(Boolean).length <= 1,
    'must set only one of url, dataSource and embedded',
  );

export const databaseOptions = z
  .union([shorthand.transform((chosen) => longhand.parse(chosen)), longhand], {
    error: "must be a postgres:// URL, 'host', 'embedded' or an object",
  })
  .prefault({});

export type DatabaseSettings = z.output<typeof databaseOptions>;
