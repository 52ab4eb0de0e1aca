import type { Method, Result } from './protocol';
import { fromBase64 } from './samples';

export type FixedParts = Record<string, string>;

const READERS: { [M in Method]?: (result: Result<M>) => FixedParts } = {
  compileCatalog: (result) => ({
    'catalog digest': result.catalogDigest,
    'schema digest': result.schemaDigest,
  }),
  activate: ({ settingsDigest }) => ({ 'settings digest': settingsDigest }),
  partitionKey: ({ key }) => ({ key: fromBase64(key, 'latin1') }),
  encode: ({ envelope }) => ({ envelope: fromBase64(envelope) }),
  combineEvidence: ({ manifest }) => ({ manifest: fromBase64(manifest) }),
};

/** The parts of an answer, by name, that must follow from its request alone. */
export const fixedPartsOf = <M extends Method>(method: M, result: Result<M>): FixedParts | undefined =>
  READERS[method]?.(result);
