import { schemaSource } from '../fixtures/contracts/evidence/load-schema';
import { compileCatalog, ContractRefusal, createEncoder, record } from '../reference-impl/contracts';

export { METADATA } from '../conformance/checks/contracts/samples';

/** Property tests are repeatable. `SEED=7 npx jest contracts` tries other cases. */
export const seeded = (numRuns: number) => ({ numRuns, seed: Number(process.env.SEED ?? 1) });

/** The code and message of the refusal that `work` throws, or "accepted". Any other error fails the test. */
export function outcome(work: () => unknown): string {
  try {
    work();
    return 'accepted';
  } catch (error) {
    if (error instanceof ContractRefusal) return `${error.code} ${error.message}`;
    throw error;
  }
}

export function contribution(fields, changes = {}, keywords = {}) {
  const id = changes.id ?? 'shop.note';
  return {
    id,
    version: 1,
    destination: 'notes',
    payloadType: record(fields),
    fieldOrder: Object.keys(fields),
    schema: schemaSource({ $id: `urn:test:${id}`, ...keywords }),
    ...changes,
  };
}

/** An encoder for one payload type, with that type. */
export function encoderFor(fields, { limits, keywords } = {}) {
  const contract = contribution(fields, {}, keywords);
  return { Type: contract.payloadType, ...createEncoder(compileCatalog([contract], { limits })) };
}

export const textOf = (bytes: Uint8Array) => Buffer.from(bytes).toString();
