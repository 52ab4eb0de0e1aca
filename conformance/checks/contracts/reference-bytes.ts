import { readFileSync } from 'node:fs';
import { packageFile } from '../../support/package-file';
import { capable, type ContractsCheck } from './fork';
import type { Binding, Contribution, Metadata, OrderValues, Params } from './protocol';
import { exactBytes, fromBase64 } from './samples';

type Digests = Record<'schema' | 'catalog' | 'settings', string>;
type Contract = Omit<Contribution, 'schema'> & { schema: string };

/** `conformance/checks/contracts/vectors/contracts-v1.json`. Schemas and envelopes are text, to be encoded as UTF-8. */
export interface Vectors {
  formatVersion: 1;
  contracts: Record<string, Contract>;
  partitionKeys: { name: string; input: Params<'partitionKey'>; key: string }[];
  digests: ({ name: string; contracts: string[]; bindings: Binding[] } & Digests)[];
  envelopes: { name: string; contract: string; order: OrderValues; metadata: Metadata; envelope: string }[];
}

export const referenceBytes: ContractsCheck = {
  id: 'contracts/reference-bytes',
  level: 'required',
  needs: capable('catalog', 'encoder'),
  rule: "With `referenceBytes` on, keys, digests and envelopes are the reference's, byte for byte.",
  remedy:
    'Follow the wire format in docs/contracts.md, or turn `referenceBytes` off to be judged by properties alone.',
  async run(fork) {
    const file = packageFile('conformance/checks/contracts/vectors', 'contracts-v1.json');
    const vectors = JSON.parse(readFileSync(file, 'utf8')) as Vectors;
    const contribution = (name: string): Contribution => {
      const contract = vectors.contracts[name];
      if (!contract) throw new Error(`The vectors have no contract "${name}".`);
      return { ...contract, schema: exactBytes(contract.schema) };
    };
    const compare = (what: string, wanted: string, found: string): void =>
      fork.expectSame(`the reference's ${what}`, wanted, found);

    for (const { name, input, key } of vectors.partitionKeys) {
      compare(`key for ${name}`, key, fromBase64((await fork.accepts(name, 'partitionKey', input)).key));
    }
    for (const { name, bindings, ...wanted } of vectors.digests) {
      const contracts = wanted.contracts.map(contribution);
      const { catalogDigest, schemaDigest } = await fork.accepts(name, 'compileCatalog', { contracts });
      const state = contracts.length > 0 ? 'ACTIVE' : 'DISABLED';
      const { settingsDigest } = await fork.accepts(name, 'activate', { state, contracts, bindings });
      compare(`schema digest for ${name}`, wanted.schema, schemaDigest);
      compare(`catalog digest for ${name}`, wanted.catalog, catalogDigest);
      compare(`settings digest for ${name}`, wanted.settings, settingsDigest);
    }
    for (const { name, contract, order, metadata, envelope } of vectors.envelopes) {
      const params = { contract: contribution(contract), order, metadata };
      const result = await fork.accepts(name, 'encode', params);
      compare(`envelope for ${name}`, envelope, fromBase64(result.envelope));
    }
  },
};
