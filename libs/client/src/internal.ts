// What the other libraries of this package, and its CLI, use of the client. It is no public entry point.
export { CardCache } from './cards/card.cache.js';
export { clientModuleOptions } from './module/client-module.options.js';
export { LISTENER_REGISTRATIONS, type ListenerRegistrations } from './module/listener-registrations.js';
