import { checked } from '@a2a/server';
import { Module, type DynamicModule, type FactoryProvider, type ModuleMetadata } from '@nestjs/common';
import { GRPC_SETTINGS, grpcOptions, type A2aGrpcOptions } from './grpc.options.js';
import { GrpcServer } from './grpc.server.js';

export interface A2aGrpcAsyncOptions extends Pick<ModuleMetadata, 'imports'> {
  inject?: FactoryProvider['inject'];
  useFactory: FactoryProvider<A2aGrpcOptions>['useFactory'];
}

/** Serves the agents of `A2aModule` over gRPC too, and adds that interface to their cards. */
@Module({ providers: [GrpcServer] })
export class A2aGrpcModule {
  static forRoot(options: A2aGrpcOptions): DynamicModule {
    return A2aGrpcModule.forRootAsync({ useFactory: () => options });
  }

  static forRootAsync({ imports, inject, useFactory }: A2aGrpcAsyncOptions): DynamicModule {
    const settings: FactoryProvider = {
      provide: GRPC_SETTINGS,
      inject,
      useFactory: async (...injected) => checked(grpcOptions, await useFactory(...injected), 'A2aGrpcModule options'),
    };
    return { module: A2aGrpcModule, imports, providers: [settings] };
  }
}
