/** SQLSTATE classes whose built-in messages name objects and conditions, never values. */
const VALUE_FREE_CLASSES = /^(08|23|25|28|3D|3F|40|42|53|54|55|57|58)/;

/**
 * A database failure, stripped of whatever could quote a row. PostgreSQL puts rows and parameters in an
 * error's `detail` and `where`, and in some messages, so the original is not kept, even as a cause.
 */
export class OutboxStoreError extends Error {
  override readonly name = 'OutboxStoreError';
  /** The SQLSTATE, or a system code such as `ECONNREFUSED`. */
  readonly code: string | undefined;

  constructor(operation: string, original: unknown) {
    const code = field(original, 'code');
    super(`The outbox could not ${operation}: ${safeMessage(original)}${code ? ` (${code})` : ''}`);
    this.code = code;
  }
}

export async function guarded<T>(operation: string, run: () => Promise<T>): Promise<T> {
  try {
    return await run();
  } catch (error) {
    throw new OutboxStoreError(operation, error);
  }
}

function safeMessage(error: unknown): string {
  const fromServer = field(error, 'severity') !== undefined;
  // A trigger can raise any text under any code. Its errors always say where they arose.
  const fromTrigger = field(error, 'where') !== undefined;
  if (fromServer && (fromTrigger || !VALUE_FREE_CLASSES.test(field(error, 'code') ?? ''))) {
    return "the statement was refused, and the database's own log says why";
  }
  return field(error, 'message') ?? 'the connection failed';
}

function field(error: unknown, name: string): string | undefined {
  const value: unknown = typeof error === 'object' && error ? Reflect.get(error, name) : undefined;
  return typeof value === 'string' && value !== '' ? value : undefined;
}
