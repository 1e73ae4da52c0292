import type { Operation } from '@a2a/protocol';
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';

/** The fields of a message that hold further messages, by their numbers. */
interface Shape {
  [field: number]: Shape | undefined;
}

const VALUE: Shape = {};
const STRUCT: Shape = { 1: { 2: VALUE } };
const LIST: Shape = { 1: VALUE };
Object.assign(VALUE, { 5: STRUCT, 6: LIST });
const MESSAGE: Shape = { 5: { 4: VALUE, 5: STRUCT }, 6: STRUCT };

/** The requests that can hold many values. */
const SHAPES: Partial<Record<Operation, Shape>> = {
  send: { 2: MESSAGE, 3: {}, 4: STRUCT },
  stream: { 2: MESSAGE, 3: {}, 4: STRUCT },
  cancel: { 3: STRUCT },
};

/** About how many values decoding a request would make, found without making them. */
export function countValues(operation: Operation, bytes: Uint8Array): number {
  const reader = new BinaryReader(bytes);
  const open = [{ shape: SHAPES[operation] ?? {}, end: bytes.length }];
  let count = 0;
  while (reader.pos < bytes.length) {
    while (reader.pos >= open.at(-1)!.end) open.pop();
    const { shape } = open.at(-1)!;
    const [field, type] = reader.tag();
    const inner = type === WireType.LengthDelimited ? shape[field] : undefined;
    // Each of these may be repeated: a member of a struct or of a list, and a field of the request or of its message.
    if (shape === STRUCT || shape === LIST || open.length <= 2) count++;
    if (inner) open.push({ shape: inner, end: reader.uint32() + reader.pos });
    else reader.skip(type, field);
  }
  return count;
}
