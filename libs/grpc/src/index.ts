export { A2aGrpcModule, type A2aGrpcAsyncOptions } from './grpc.module.js';
export type { A2aGrpcOptions } from './grpc.options.js';
