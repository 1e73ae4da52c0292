import { checked } from '@a2a/server';
import { ConfigurableModuleBuilder, Module, type FactoryProvider } from '@nestjs/common';
import type { A2aGrpcOptions } from './grpc-options.interface.js';
import { GRPC_SETTINGS, grpcOptions } from './grpc.options.js';
import { GrpcServer } from './grpc.server.js';

const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } = new ConfigurableModuleBuilder<A2aGrpcOptions>({
  moduleName: 'A2aGrpc',
})
  .setClassMethodName('forRoot')
  .setFactoryMethodName('createA2aGrpcOptions')
  .build();

const settings: FactoryProvider = {
  provide: GRPC_SETTINGS,
  inject: [MODULE_OPTIONS_TOKEN],
  useFactory: (options: unknown) => checked(grpcOptions, options, 'A2aGrpcModule options'),
};

/** Serves the agents of `A2aModule` over gRPC too, and adds that interface to their cards. */
@Module({ providers: [settings, GrpcServer] })
export class A2aGrpcModule extends ConfigurableModuleClass {}
