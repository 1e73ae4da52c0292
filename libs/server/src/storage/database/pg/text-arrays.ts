const TEXT_TYPE = 25;
const TEXT_ARRAY_PARAMETER = /\$(\d+)::text\[\]/g;

const positionsBySql = new Map<string, number[]>();

/**
 * Puts the values of a statement's `text[]` parameters in Postgres's binary form. As a literal, each quote of a JSON
 * payload would be escaped here and parsed again there, which for large payloads takes longer than storing them.
 */
export function withBinaryTextArrays(sql: string, values: unknown[]): unknown[] {
  let positions = positionsBySql.get(sql);
  if (!positions) {
    positions = [...sql.matchAll(TEXT_ARRAY_PARAMETER)].map(([, number]) => Number(number) - 1);
    positionsBySql.set(sql, positions);
  }
  return values.map((value, position) =>
    Array.isArray(value) && positions.includes(position) ? encoded(value as (string | null | undefined)[]) : value,
  );
}

function encoded(texts: (string | null | undefined)[]): Buffer {
  // Dimensions, a flag that Postgres works out again, the type, and the one dimension's length and first index.
  const header = [1, 0, TEXT_TYPE, texts.length, 1];
  const size = texts.reduce((sum, text) => sum + 4 + (text ? Buffer.byteLength(text) : 0), 4 * header.length);
  const buffer = Buffer.allocUnsafe(size);
  let offset = header.reduce((at, field) => buffer.writeInt32BE(field, at), 0);
  for (const text of texts) {
    const length = typeof text === 'string' ? buffer.write(text, offset + 4) : -1;
    offset = buffer.writeInt32BE(length, offset) + Math.max(length, 0);
  }
  return buffer;
}
