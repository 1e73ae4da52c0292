// nest-a2a/client/card: card discovery alone, which loads neither Nest nor the SDK.
export { fetchCard, type FetchCardOptions } from './cards/fetch-card.js';
export { A2aClientError, type A2aClientErrorDetails, type A2aClientErrorReason } from './client.error.js';
