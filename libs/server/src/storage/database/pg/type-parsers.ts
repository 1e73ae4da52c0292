import pg from 'pg';

type Parser = (text: string) => unknown;

/** `pg`'s types declare a function in place of this. */
const arrayParser = pg.types.arrayParser as unknown as { create(text: string, item: Parser): { parse(): unknown[] } };

const asText: Parser = (text) => text;

/** The oid of a type, that of its array, and how it is read. As in `pg`, a bigint stays text. */
const TYPES: [oid: number, arrayOid: number, parse: Parser][] = [
  [16, 1000, (text) => text === 't'], // boolean
  [17, 1001, (text) => Buffer.from(text.slice('\\x'.length), 'hex')], // bytea
  [20, 1016, asText], // bigint
  [21, 1005, Number], // smallint
  [23, 1007, Number], // integer
  [25, 1009, asText], // text
  [114, 199, JSON.parse], // json
  [700, 1021, Number], // real
  [701, 1022, Number], // double precision
  [1043, 1015, asText], // varchar
  [1184, 1185, (text) => new Date(text)], // timestamptz
  [2950, 2951, asText], // uuid
  [3802, 3807, JSON.parse], // jsonb
];

const PARSERS = new Map(
  TYPES.flatMap(([oid, arrayOid, parse]): [number, Parser][] => [
    [oid, parse],
    [arrayOid, (text) => arrayParser.create(text, parse).parse()],
  ]),
);

/** `pg` has one table of parsers for the whole process, which the app may have changed before this module loads. */
export const OWN_TYPES: pg.CustomTypesConfig = { getTypeParser: (oid: number) => PARSERS.get(oid) ?? asText };
