export type RefusalCode =
  | 'INVALID_ARGUMENT'
  | 'NOT_COMPILED'
  | 'LIMIT_EXCEEDED'
  | 'MALFORMED_JSON'
  | 'MALFORMED_UTF8'
  | 'DUPLICATE_KEY'
  | 'TRAILING_DATA'
  | 'LONE_SURROGATE'
  | 'NON_FINITE_NUMBER'
  | 'INVALID_TYPE'
  | 'WRONG_TYPE'
  | 'LIST_CHANGED'
  | 'DIGEST_MISMATCH'
  | 'INVALID_SCHEMA'
  | 'UNSUPPORTED_SCHEMA'
  | 'UNKNOWN_SCHEMA'
  | 'META_SCHEMA_MISMATCH'
  | 'SCHEMA_VIOLATION'
  | 'FIELD_MISMATCH'
  | 'DUPLICATE'
  | 'EMPTY_CATALOG'
  | 'MISSING_BINDING'
  | 'EXTRA_BINDING'
  | 'UNKNOWN_CARD'
  | 'CARD_MISMATCH'
  | 'RELAXED_GUARANTEE'
  | 'UNPROVEN_CLAIM';

/** The one error that the contracts throw on purpose. Its message never quotes a payload's values. */
export class ContractRefusal extends Error {
  override readonly name = 'ContractRefusal';

  constructor(
    readonly code: RefusalCode,
    /** Where the fault is: `$.lines[2].sku` in a payload, or the name of a setting. */
    readonly path: string,
    readonly problem: string,
  ) {
    super(`${path}: ${problem}`);
  }
}
