// @a2a/protocol/card: what finding a card needs, for programs that cannot wait for every dialect to load.
export { readCard } from './dialects/card-reader.js';
export { ERROR_CODES } from './error-codes.js';
export { parseJson } from './json.js';
