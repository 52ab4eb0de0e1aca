import { canonicalName, closedObject, invalidArgument, listOf } from '../arguments';
import { Mint, type Compiled } from '../mint';
import { recordShape, type RecordClass, type RecordShape } from '../payload/types';
import { ContractRefusal } from '../refusal';
import type { SchemaSource } from '../schema/document';
import type { Schema } from '../schema/model';

/** What a feature hands to the catalog. There is no place in it for a broker, a topic or a credential. */
export interface ContractContribution {
  readonly id: string;
  readonly version: number;
  /** A logical name. Only a binding knows its topic. */
  readonly destination: string;
  readonly payloadType: RecordClass;
  /** Stated apart from the type, so that moving a field fails here instead of changing the wire. */
  readonly fieldOrder: readonly string[];
  readonly schema: SchemaSource;
}

interface ContractFields {
  id: string;
  version: number;
  destination: string;
  fieldOrder: readonly string[];
  schemaId: string;
  schemaSha256: string;
}

export type CompiledContract = Compiled<ContractFields>;

export interface CatalogEntry {
  readonly contract: CompiledContract;
  readonly shape: RecordShape;
}

export const CONTRIBUTION_KEYS = ['id', 'version', 'destination', 'payloadType', 'fieldOrder', 'schema'];
const LAST_VERSION = 2 ** 31 - 1;
const contractMint = new Mint<ContractFields>('compileCatalog');

export function compileContract(
  contribution: ContractContribution,
  schema: { id: string; sha256: string; root: Schema },
  path: string,
): CatalogEntry {
  const { id, version, destination, payloadType, fieldOrder } = closedObject(
    contribution,
    path,
    CONTRIBUTION_KEYS,
  );
  if (!Number.isInteger(version) || version < 1 || version > LAST_VERSION) {
    throw invalidArgument(`${path}.version`, `must be a whole number from 1 to ${LAST_VERSION}`);
  }
  const shape = recordShape(payloadType, `${path}.payloadType`);
  const declared = shape.fields.map(({ name }) => name);
  const stated = listOf(fieldOrder, `${path}.fieldOrder`);
  if (stated.length !== declared.length || stated.some((name, index) => name !== declared[index])) {
    const problem = `must be the fields of ${shape.name} as declared: ${declared.join(', ')}`;
    throw new ContractRefusal('FIELD_MISMATCH', `${path}.fieldOrder`, problem);
  }
  const disagreement = disagreementWith(schema.root, declared);
  if (disagreement) throw new ContractRefusal('FIELD_MISMATCH', `${path}.schema`, disagreement);
  const fields = {
    id: canonicalName(id, `${path}.id`),
    version,
    destination: canonicalName(destination, `${path}.destination`),
    fieldOrder: declared,
    schemaId: schema.id,
    schemaSha256: schema.sha256,
  };
  return { contract: contractMint.issue(fields, true), shape };
}

/** Finds, at start-up, the plain cases of a schema that was written for another type. */
function disagreementWith(schema: Schema, declared: readonly string[]): string | undefined {
  if (typeof schema !== 'object') return undefined;
  const missing = schema.required?.find((name) => !declared.includes(name));
  if (missing !== undefined) return `requires "${missing}", which the payload type does not have`;
  const closed = schema.additionalProperties === false && !schema.patternProperties;
  const banned = declared.find((name) => closed && !Object.hasOwn(schema.properties ?? {}, name));
  return banned === undefined ? undefined : `does not allow the payload type's field "${banned}"`;
}
