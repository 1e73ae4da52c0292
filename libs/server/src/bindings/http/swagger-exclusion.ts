import type { FactoryProvider, Type } from '@nestjs/common';
import { nestSwagger } from '../../nest/optional-peers.js';
import { CONTROLLERS } from './controller-routes.js';

/**
 * The card describes the module's routes, so they stay out of the app's OpenAPI document. This is a provider because
 * main.ts makes that document before any hook has run.
 */
export const SWAGGER_EXCLUSION: FactoryProvider<void> = {
  provide: Symbol('A2A Swagger exclusion'),
  inject: [CONTROLLERS],
  async useFactory(controllers: Type[]) {
    const swagger = await nestSwagger();
    for (const controller of controllers) swagger?.ApiExcludeController()(controller);
  },
};
