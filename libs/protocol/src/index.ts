export * from './artifact-text.js';
export { readCard } from './dialects/card-reader.js';
export { PROTOCOL_VERSIONS, type Dialect, type EventWriter, type ProtocolVersion } from './dialects/dialect.js';
export { Fields, isStorableId, type RequestLimits } from './dialects/fields.js';
export { DIALECTS, dialectFor, resolveMethod } from './dialects/negotiation.js';
export { readEvent, readTask } from './dialects/result-reader.js';
export { ERROR_CODES, errorDetailsOf } from './error-codes.js';
export { A2aError, type A2aErrorDetails, type A2aErrorReason, type FieldViolation } from './errors.js';
export { ArtifactFold, isWithdrawal, TaskFold, withdrawalOf, withHistoryLength } from './fold.js';
export { inexactNumberIn } from './inexact-numbers.js';
export {
  countJsonValues,
  isDeeperThan,
  isJsonObject,
  jsonTextOf,
  parseJson,
  parseJsonText,
  type JsonObject,
} from './json.js';
export { acceptsMediaType, essenceOf, mediaTypeOf } from './media-type.js';
export * from './model/card.js';
export * from './model/event.js';
export * from './model/message.js';
export * from './model/operations.js';
export * from './model/push-config.js';
export * from './model/task.js';
