const MEBIBYTE = 1024 * 1024;

/** Beyond these, a driver is refused. The log and request limits count from the start of a check. */
export const DRIVER_LIMITS = {
  lineCharacters: 8 * MEBIBYTE,
  logBytes: 32 * MEBIBYTE,
  logLines: 200_000,
  requests: 20_000,
  requestCharacters: 128 * MEBIBYTE,
} as const;

/** Generous, because a command may compile its driver before it connects. */
export const DEFAULT_START_TIMEOUT_MS = 120_000;
export const DEFAULT_REQUEST_TIMEOUT_MS = 20_000;
