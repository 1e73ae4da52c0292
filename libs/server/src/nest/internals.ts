// What the module uses of Nest beyond its entry points. No other folder may import those files.
export * from '@nestjs/common/constants.js';
export { CLASS_SERIALIZER_OPTIONS } from '@nestjs/common/serializer/class-serializer.constants.js';
export { ExecutionContextHost } from '@nestjs/core/helpers/execution-context-host.js';
export type { InstanceWrapper } from '@nestjs/core/injector/instance-wrapper.js';
export type { Module as NestModuleRef } from '@nestjs/core/injector/module.js';
export { REQUEST_CONTEXT_ID } from '@nestjs/core/router/request/request-constants.js';
export { RoutePathFactory } from '@nestjs/core/router/route-path-factory.js';
export { isRouteExcluded } from '@nestjs/core/router/utils/index.js';
