// The parts of the protocol library that run in a browser.
export { TaskFold } from './fold.js';
export { isJsonObject, type JsonObject } from './json.js';
export * from './model/card.js';
export * from './model/event.js';
export * from './model/message.js';
export * from './model/task.js';
