import { ERROR_CODES, type A2aError } from '@a2a/protocol';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { Metadata, status, type StatusObject } from '@grpc/grpc-js';

type Field = string | number | Uint8Array | undefined;

/** Clients refuse trailers past 8 KiB, and would then show none of the error. Escaping makes a character 9 bytes. */
const MAX_MESSAGE = 400;
const MAX_DETAIL_BYTES = 1000;

/** An error with its google.rpc.Status, as section 10.6 of the specification has it. */
export function grpcStatusOf({ reason, message: whole, details }: A2aError): StatusObject {
  const code = status[ERROR_CODES[reason].status as keyof typeof status];
  // Through bytes, because half of a surrogate pair cannot be escaped.
  const message = Buffer.from(whole.slice(0, MAX_MESSAGE)).toString();
  const { metadata: facts = {}, violations, retryAfterSeconds } = details;
  const entries = Object.entries(facts).map((entry) => encode(...entry));
  const info = any('ErrorInfo', encode(reason, 'a2a-protocol.org', entries));
  const more = [
    violations && any('BadRequest', encode(violations.map(({ field, description }) => encode(field, description)))),
    retryAfterSeconds === undefined ? undefined : any('RetryInfo', encode(encode(retryAfterSeconds))),
  ].filter((detail) => detail && detail.length <= MAX_DETAIL_BYTES);
  const metadata = new Metadata();
  metadata.set('grpc-status-details-bin', Buffer.from(encode(code, message, [info, ...more])));
  return { code, details: message, metadata };
}

function any(type: string, value: Uint8Array): Uint8Array {
  return encode(`type.googleapis.com/google.rpc.${type}`, value);
}

/** A protobuf message from its fields in the order of their numbers. A list is a repeated field. */
function encode(...fields: (Field | Field[])[]): Uint8Array {
  const writer = new BinaryWriter();
  fields.forEach((field, index) => {
    for (const value of [field].flat()) {
      if (typeof value === 'number') writer.tag(index + 1, WireType.Varint).int32(value);
      else if (typeof value === 'string') writer.tag(index + 1, WireType.LengthDelimited).string(value);
      else if (value) writer.tag(index + 1, WireType.LengthDelimited).bytes(value);
    }
  });
  return writer.finish();
}
