import { Controller, VERSION_NEUTRAL } from '@nestjs/common';

/** A controller whose routes are relative to an agent's endpoint. HttpMount gives it its path at boot. */
export function A2aController(): ClassDecorator {
  return Controller({ version: VERSION_NEUTRAL });
}
