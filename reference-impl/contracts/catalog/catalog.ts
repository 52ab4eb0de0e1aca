import { closedObject, listOf, refuseDuplicates } from '../arguments';
import { digest, type DigestPart } from '../hashing/digest';
import { resolveLimits, type Limits } from '../json/limits';
import { Mint, type Compiled } from '../mint';
import { ContractRefusal } from '../refusal';
import type { SchemaSource } from '../schema/document';
import { loadSchemas, type Validators } from '../schema/registry';
import {
  compileContract,
  CONTRIBUTION_KEYS,
  type CatalogEntry,
  type CompiledContract,
  type ContractContribution,
} from './contract';

export interface CatalogOptions {
  /** Schemas that belong to no contract, for others to `$ref`. */
  readonly sharedSchemas?: readonly SchemaSource[];
  readonly limits?: Partial<Limits>;
}

interface CatalogFields {
  /** Sorted by id, then by version. */
  contracts: readonly CompiledContract[];
  digest: string;
  schemaDigest: string;
}

export type CompiledCatalog = Compiled<CatalogFields>;

export const catalogMint = new Mint<CatalogFields, Validators & { entries: CatalogEntry[] }>(
  'compileCatalog',
);

/** Compiles what is passed in and nothing else: there is no scanning, and no registration as a side effect. */
export function compileCatalog(
  contributions: readonly ContractContribution[],
  options: CatalogOptions = {},
): CompiledCatalog {
  const { sharedSchemas = [], limits } = closedObject(options, 'options', ['sharedSchemas', 'limits']);
  const given = listOf(contributions, 'contracts').map((contribution, index) =>
    closedObject(contribution, `contracts[${index}]`, CONTRIBUTION_KEYS),
  );
  const sources = [
    ...given.map(({ schema }, index) => ({ source: schema, name: `contracts[${index}].schema` })),
    ...listOf(sharedSchemas, 'sharedSchemas').map((source, index) => ({
      source,
      name: `sharedSchemas[${index}]`,
    })),
  ];
  const { registry, validateWritten, loaded } = loadSchemas(sources, resolveLimits(limits));
  const entries = loaded.flatMap((schema, index) => {
    const contribution = given[index];
    return contribution ? [compileContract(contribution, schema, `contracts[${index}]`)] : [];
  });
  const contracts = entries.map(({ contract }) => contract).sort(byIdentity);
  refuseDuplicates(
    contracts.map(({ id, version }) => `${id} v${version}`),
    'contracts',
    'contract',
  );
  refuseSharedTypes(entries);
  const parts = [contracts.length, ...contracts.flatMap(identityParts), { sha256: registry.digest }];
  const fields = { contracts, digest: digest('outbox.catalog.v1', parts), schemaDigest: registry.digest };
  return catalogMint.issue(fields, { registry, validateWritten, entries });
}

function byIdentity(a: CompiledContract, b: CompiledContract): number {
  return a.id === b.id ? a.version - b.version : a.id < b.id ? -1 : 1;
}

function identityParts({
  id,
  version,
  destination,
  fieldOrder,
  schemaId,
  schemaSha256,
}: CompiledContract): DigestPart[] {
  return [id, version, destination, fieldOrder.length, ...fieldOrder, schemaId, { sha256: schemaSha256 }];
}

/** The encoder finds a contract by its payload's type. */
function refuseSharedTypes(entries: readonly CatalogEntry[]): void {
  const owners = new Map<unknown, string>();
  for (const { contract, shape } of entries) {
    const owner = owners.get(shape.prototype);
    if (owner) {
      throw new ContractRefusal(
        'DUPLICATE',
        'contracts',
        `${owner} and ${contract.id} share the type ${shape.name}`,
      );
    }
    owners.set(shape.prototype, contract.id);
  }
}
