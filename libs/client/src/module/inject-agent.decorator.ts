import { Inject } from '@nestjs/common';

/** The token of a named agent's `A2aClient`, for `inject` lists and for overriding it in tests. */
export function getAgentToken(name: string): string {
  return `A2aClient(${name})`;
}

export function InjectAgent(name: string): ReturnType<typeof Inject> {
  return Inject(getAgentToken(name));
}
