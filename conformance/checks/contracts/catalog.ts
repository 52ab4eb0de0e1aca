import { checksOf } from './fork';
import type { Contribution } from './protocol';
import { ACTIVE, exactBytes, LINE, NOTE, ORDER, wrongDigests } from './samples';

export const CATALOG_CHECKS = checksOf('catalog', [
  {
    id: 'contracts/catalog/explicit-contributions',
    rule: 'A catalog holds the contributions that were passed in, each once, and no others.',
    remedy:
      'Build the catalog from its argument alone: no scanning, and no shared registry that outlives a call.',
    async run(fork) {
      for (const contracts of [[ORDER, NOTE], [NOTE], []]) {
        const what = `a catalog of ${contracts.length}`;
        const { contractIds } = await fork.accepts(what, 'compileCatalog', { contracts });
        const ids = contracts.map(({ id }) => id).sort();
        const [wanted, held] = [ids.join(', '), contractIds.toSorted().join(', ')];
        fork.expect(held === wanted, `a catalog of exactly [${wanted}]`, `it holds [${held}]`);
      }
      await fork.refusesEach('compileCatalog', {
        'two contracts with one id and version': { contracts: [ORDER, { ...NOTE, id: ORDER.id }] },
        'one id and version on the first and last of three contracts': {
          contracts: [ORDER, NOTE, { ...LINE, id: ORDER.id }],
        },
      });
    },
  },
  {
    id: 'contracts/catalog/verified-contributions',
    rule: "A contribution's payload type, field order and schema digest are each verified.",
    remedy:
      "Compare the stated field order with the type's own, and hash the schema bytes as they were given.",
    async run(fork) {
      await fork.accepts('a sound contribution', 'compileCatalog', { contracts: [ORDER] });
      await fork.accepts('two sound contributions', 'compileCatalog', { contracts: [NOTE, ORDER] });
      const { fieldOrder, schema } = ORDER;
      const swapped = [...fieldOrder.slice(0, -2), ...fieldOrder.slice(-2).reverse()];
      const faults: Record<string, Partial<Contribution>> = {
        'a field order with two fields swapped': { fieldOrder: swapped },
        'a field order that lacks a field': { fieldOrder: fieldOrder.slice(0, -1) },
        'a field order with an unknown field': { fieldOrder: [...fieldOrder, 'surplus'] },
        'a field order with a field twice': { fieldOrder: [...fieldOrder, 'lines'] },
        'an empty field order': { fieldOrder: [] },
        'a payload type that is not the one described': { type: 'Line' },
        ...Object.fromEntries(
          Object.entries(wrongDigests(schema)).map(([what, wrong]) => [what, { schema: wrong }]),
        ),
        'a schema that is not JSON': { schema: exactBytes('{') },
      };
      for (const [what, changes] of Object.entries(faults)) {
        const faulty = { ...ORDER, ...changes };
        await fork.refusesEach('compileCatalog', {
          [what]: { contracts: [faulty] },
          [`${what}, after a sound contribution,`]: { contracts: [NOTE, faulty] },
          [`${what}, before a sound contribution,`]: { contracts: [faulty, NOTE] },
        });
      }
    },
  },
  {
    id: 'contracts/catalog/no-transport-details',
    rule: 'Compiled contracts hold no topic and no server, even once they are bound.',
    remedy: 'Keep topics and servers in the compiled bindings, and look them up by logical destination.',
    async run(fork) {
      const { contracts } = await fork.accepts('a sound deployment', 'activate', ACTIVE);
      const text = JSON.stringify(contracts);
      const shown = text.includes(ORDER.id);
      fork.expect(shown, 'the compiled contracts in the reply', `no mention of ${ORDER.id}`);
      const details = ACTIVE.bindings.flatMap(({ topic, bootstrapServers }) => [topic, ...bootstrapServers]);
      for (const detail of new Set(details))
        fork.expect(!text.includes(detail), `no contract to hold ${detail}`, 'a compiled contract holds it');
    },
  },
  {
    id: 'contracts/catalog/compiler-only-values',
    rule: 'Compiled contracts, bindings and active descriptors can be made only by their compilers.',
    remedy: 'Hide the constructors, or have each consumer refuse a value that the compiler did not issue.',
    async run(fork) {
      for (const kind of ['contract', 'binding', 'descriptor'] as const) {
        await fork.accepts(`a genuine ${kind}`, 'forge', { kind, genuine: true });
        await fork.refuses(`a forged ${kind}`, 'forge', { kind, genuine: false });
      }
    },
  },
]);
