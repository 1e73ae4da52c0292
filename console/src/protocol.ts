// The parts of the protocol library that run in a browser.
export { TaskFold } from '../../libs/protocol/src/fold.js';
export { isJsonObject, type JsonObject } from '../../libs/protocol/src/json.js';
export * from '../../libs/protocol/src/model/card.js';
export * from '../../libs/protocol/src/model/event.js';
export * from '../../libs/protocol/src/model/message.js';
export * from '../../libs/protocol/src/model/task.js';
