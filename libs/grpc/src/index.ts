export type {
  A2aGrpcAsyncOptions,
  A2aGrpcOptions,
  A2aGrpcOptionsFactory,
  GrpcTlsOptions,
} from './grpc-options.interface.js';
export { A2aGrpcModule } from './grpc.module.js';
