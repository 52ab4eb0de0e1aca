import type { ContractsCheck } from './fork';
import type { Contribution } from './protocol';
import { ACTIVE, exactBytes, fromBase64, NOTE, ORDER, ORDERS, sha256, toBase64 } from './samples';

const only = (changes: Partial<Contribution>): { contracts: Contribution[] } => ({
  contracts: [{ ...ORDER, ...changes }],
});

export const CATALOG_CHECKS: ContractsCheck[] = [
  {
    id: 'contracts/catalog/explicit-contributions',
    level: 'required',
    needs: ['catalog'],
    rule: 'A catalog holds the contributions that were passed in, each once, and no others.',
    remedy:
      'Build the catalog from its argument alone: no scanning, and no shared registry that outlives a call.',
    async run(fork) {
      for (const contracts of [[ORDER, NOTE], [NOTE], []]) {
        const ids = contracts.map(({ id }) => id).sort();
        const { contractIds } = await fork.accepts(`a catalog of ${ids.length}`, 'compileCatalog', {
          contracts,
        });
        const held = contractIds.toSorted().join(', ');
        fork.expect(
          held === ids.join(', '),
          `a catalog of exactly [${ids.join(', ')}]`,
          `it holds [${held}]`,
        );
      }
      await fork.refuses('two contracts with one id and version', 'compileCatalog', {
        contracts: [ORDER, { ...NOTE, id: ORDER.id }],
      });
    },
  },
  {
    id: 'contracts/catalog/verified-contributions',
    level: 'required',
    needs: ['catalog'],
    rule: "A contribution's payload type, field order and schema digest are each verified.",
    remedy:
      "Compare the stated field order with the type's own, and hash the schema bytes as they were given.",
    async run(fork) {
      await fork.accepts('a sound contribution', 'compileCatalog', only({}));
      const { fieldOrder, schema } = ORDER;
      await fork.refusesEach('compileCatalog', {
        'a field order with two fields swapped': only({
          fieldOrder: [...fieldOrder.slice(0, -2), ...fieldOrder.slice(-2).reverse()],
        }),
        'a field order that lacks a field': only({ fieldOrder: fieldOrder.slice(0, -1) }),
        'a field order with an unknown field': only({ fieldOrder: [...fieldOrder, 'surplus'] }),
        'a field order with a field twice': only({ fieldOrder: [...fieldOrder, 'lines'] }),
        'a payload type that is not the one described': only({ type: 'Note' }),
        'a schema with the wrong SHA-256': only({ schema: { ...schema, sha256: sha256('other') } }),
        'a schema with a space added after hashing': only({
          schema: { ...schema, bytes: toBase64(`${fromBase64(schema.bytes)} `) },
        }),
        'a schema that is not JSON': only({ schema: exactBytes('{') }),
      });
    },
  },
  {
    id: 'contracts/catalog/no-transport-details',
    level: 'required',
    needs: ['catalog'],
    rule: 'Compiled contracts hold no topic and no server, even once they are bound.',
    remedy: 'Keep topics and servers in the compiled bindings, and look them up by logical destination.',
    async run(fork) {
      const { contracts } = await fork.accepts('a sound deployment', 'activate', ACTIVE);
      const text = JSON.stringify(contracts);
      fork.expect(
        text.includes(ORDER.id),
        'the compiled contracts in the reply',
        `no mention of ${ORDER.id}`,
      );
      for (const detail of [ORDERS.topic, ...ORDERS.bootstrapServers]) {
        fork.expect(!text.includes(detail), `no contract to hold ${detail}`, 'a compiled contract holds it');
      }
    },
  },
  {
    id: 'contracts/catalog/compiler-only-values',
    level: 'required',
    needs: ['catalog'],
    rule: 'Compiled contracts, bindings and active descriptors can be made only by their compilers.',
    remedy: 'Hide the constructors, or have each consumer refuse a value that the compiler did not issue.',
    async run(fork) {
      for (const kind of ['contract', 'binding', 'descriptor'] as const) {
        await fork.accepts(`a genuine ${kind}`, 'forge', { kind, genuine: true });
        await fork.refuses(`a forged ${kind}`, 'forge', { kind, genuine: false });
      }
    },
  },
];
