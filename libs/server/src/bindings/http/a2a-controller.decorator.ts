import { applyDecorators, Controller, SetMetadata, VERSION_NEUTRAL } from '@nestjs/common';

/** A controller whose routes are relative to an agent's endpoint. HttpMount gives it its path at boot. */
export function A2aController(): ClassDecorator {
  // The card describes these routes, so they stay out of the app's OpenAPI document.
  return applyDecorators(Controller({ version: VERSION_NEUTRAL }), SetMetadata('swagger/apiExcludeController', [true]));
}
