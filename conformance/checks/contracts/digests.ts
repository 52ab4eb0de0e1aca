import { capable, type ContractsCheck, type Fork } from './fork';
import { isRefusal, type Binding, type Contribution } from './protocol';
import { ACTIVE, NOTE, NOTES, noteSchema, ORDER, ORDERS } from './samples';

type Digests = Record<'catalog' | 'schema' | 'settings', string>;

const TIES: Record<string, Contribution> = {
  'two versions of one contract': { ...NOTE, id: ORDER.id, version: 2, destination: ORDER.destination },
  'two contracts for one destination': { ...NOTE, destination: ORDER.destination },
};

async function digestsOf(
  fork: Fork,
  what: string,
  contracts: Contribution[],
  bindings: Binding[],
): Promise<Digests> {
  const { catalogDigest, schemaDigest } = await fork.accepts(what, 'compileCatalog', { contracts });
  const { settingsDigest } = await fork.accepts(what, 'activate', { ...ACTIVE, contracts, bindings });
  return { catalog: catalogDigest, schema: schemaDigest, settings: settingsDigest };
}

export const DIGEST_CHECKS: ContractsCheck[] = [
  {
    id: 'contracts/digests/order-independent',
    level: 'required',
    needs: capable('catalog'),
    rule: 'Catalog, schema and settings digests depend neither on the order of input nor on the process.',
    remedy: 'Sort identities before hashing, and hash nothing that varies between runs.',
    async run(fork) {
      const first = await digestsOf(fork, 'a deployment', [ORDER, NOTE], [ORDERS, NOTES]);
      const compare = (when: string, other: Digests): void => {
        for (const name of ['catalog', 'schema', 'settings'] as const) {
          fork.expect(
            other[name] === first[name],
            `the same ${name} digest ${when}`,
            `${first[name]}, then ${other[name]}`,
          );
        }
      };
      compare(
        'with the contracts reversed',
        await digestsOf(fork, 'contracts reversed', [NOTE, ORDER], [ORDERS, NOTES]),
      );
      compare(
        'with the bindings reversed',
        await digestsOf(fork, 'bindings reversed', [ORDER, NOTE], [NOTES, ORDERS]),
      );
      await fork.connection.restart();
      compare('in a new process', await digestsOf(fork, 'a new process', [ORDER, NOTE], [ORDERS, NOTES]));

      // Sorting by id or by destination alone leaves these in the order given. A catalog need not allow them.
      for (const [what, tied] of Object.entries(TIES)) {
        const one = await fork.ask(what, 'compileCatalog', { contracts: [ORDER, tied] });
        const other = await fork.ask(`${what}, reversed`, 'compileCatalog', { contracts: [tied, ORDER] });
        if (isRefusal(one) || isRefusal(other)) continue;
        fork.expect(
          one.catalogDigest === other.catalogDigest && one.schemaDigest === other.schemaDigest,
          `the same digests for ${what} in either order`,
          'other digests',
        );
      }
    },
  },
  {
    id: 'contracts/digests/unambiguous',
    level: 'required',
    needs: capable('catalog'),
    rule: 'A digest changes with any identity in it, even when text only moves from one part to the next.',
    remedy: 'Hash every identity and schema hash, and put its length before each piece of text.',
    async run(fork) {
      const withNote = (
        what: string,
        note: Partial<Contribution>,
        binding: Partial<Binding> = {},
      ): Promise<Digests> =>
        digestsOf(fork, what, [ORDER, { ...NOTE, ...note }], [ORDERS, { ...NOTES, ...binding }]);
      const base = await withNote('a deployment', {});
      const differ = (what: string, names: (keyof Digests)[], other: Digests, from = base): void => {
        for (const name of names)
          fork.expect(other[name] !== from[name], `another ${name} digest after ${what}`, 'the same digest');
      };
      const changes: [string, (keyof Digests)[], Partial<Contribution>, Partial<Binding>?][] = [
        ['renaming a contract', ['catalog'], { id: 'shop.memo' }],
        ['a new contract version', ['catalog'], { version: 2 }],
        [
          "editing a schema's bytes",
          ['catalog', 'schema'],
          { schema: noteSchema(undefined, { title: 'Note' }) },
        ],
        ['renaming a topic', ['settings'], {}, { topic: 'elsewhere' }],
      ];
      for (const [what, names, note, binding] of changes)
        differ(what, names, await withNote(what, note, binding));
      differ(
        'dropping a contract',
        ['catalog', 'schema', 'settings'],
        await digestsOf(fork, 'one contract', [ORDER], [ORDERS]),
      );
      const swapped = [
        { ...ORDERS, topic: NOTES.topic },
        { ...NOTES, topic: ORDERS.topic },
      ];
      differ(
        'swapping two topics',
        ['settings'],
        await digestsOf(fork, 'swapped topics', [ORDER, NOTE], swapped),
      );

      const split = (id: string, destination: string, topic: string): Promise<Digests> =>
        withNote(`${id}, ${destination} and ${topic}`, { id, destination }, { destination, topic });
      const whole = await split('shop.note', 'notes', 'topic');
      differ(
        'moving a letter from an id to its destination',
        ['catalog'],
        await split('shop.not', 'enotes', 'topic'),
        whole,
      );
      differ(
        'moving a letter from a destination to its topic',
        ['settings'],
        await split('shop.note', 'note', 'stopic'),
        whole,
      );
    },
  },
];
