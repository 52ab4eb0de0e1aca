import { inspect, types } from 'node:util';

/** One line for anything thrown. A refused dual-stack connection has only nested messages. */
export function errorMessage(error: unknown): string {
  if (!types.isNativeError(error)) return typeof error === 'string' ? error : inspect(error);
  if (error.message) return error.message;
  return 'errors' in error && Array.isArray(error.errors)
    ? error.errors.map(errorMessage).join('; ')
    : error.name;
}
