// What the other libraries of this package use of the client. It is no public entry point.
export { CardCache } from './cards/card.cache.js';
export { LISTENER_REGISTRATIONS, type ListenerRegistrations } from './module/listener-registrations.js';
