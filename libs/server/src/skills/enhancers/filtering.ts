import { HttpException, type ArgumentsHost, type ExceptionFilter, type Type } from '@nestjs/common';
import { FILTER_CATCH_EXCEPTIONS } from '../../nest/internals.js';
import type { RecordedResponse } from './recorded-response.js';

/**
 * Hands an error to the last of the filters that catches its type, and resolves to the result that it gives instead.
 * A filter may return one, throw another error, or write an HTTP response. If it does none of these, the error stands.
 */
export async function filtered(error: unknown, filters: ExceptionFilter[], host: ArgumentsHost): Promise<unknown> {
  const returned: unknown = await filters.findLast((filter) => catches(filter, error))?.catch(error, host);
  const response = host.getArgByIndex<RecordedResponse>(1);
  if (response.statusCode >= 400) throw new HttpException(response.body ?? '', response.statusCode, { cause: error });
  if (response.headersSent) return response.body;
  if (returned === undefined || returned === response) throw error;
  return returned;
}

function catches(filter: ExceptionFilter, error: unknown): boolean {
  const types = (Reflect.getMetadata(FILTER_CATCH_EXCEPTIONS, filter.constructor) ?? []) as Type[];
  return types.length === 0 || types.some((type) => error instanceof type);
}
