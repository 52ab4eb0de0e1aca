import { checksOf, type Fork } from './fork';
import type { Binding, Contribution } from './protocol';
import { ACTIVE, NOTE, NOTES, noteSchema, ORDER, ORDERS, orderSchema } from './samples';

const NAMES = ['catalog', 'schema', 'settings'] as const;
type Name = (typeof NAMES)[number];

const TIES: Record<string, Contribution> = {
  'two versions of one contract': { ...NOTE, id: ORDER.id, version: 2, destination: ORDER.destination },
  'two contracts for one destination': { ...NOTE, destination: ORDER.destination },
};

const withNote = (note: Partial<Contribution>, binding: Partial<Binding> = {}) => ({
  contracts: [ORDER, { ...NOTE, ...note }],
  bindings: [ORDERS, { ...NOTES, ...binding }],
});
const split = (id: string, destination: string, topic: string) =>
  withNote({ id, destination }, { destination, topic });
const WHOLE = split('shop.note', 'notes', 'topic');
const LETTER_IN_TOPIC = split('shop.note', 'note', 'stopic');
const SWAPPED = [
  { ...ORDERS, topic: NOTES.topic },
  { ...NOTES, topic: ORDERS.topic },
];
/** Java gives "an" and "c0" one hash code, so that a `HashMap` keeps these in the order given. */
const COLLIDING = {
  contracts: [
    { ...ORDER, id: 'shop.an', destination: 'plan', schema: orderSchema({}, 'urn:conformance:an:1') },
    {
      ...NOTE,
      id: 'shop.c0',
      destination: 'plc0',
      schema: noteSchema('urn:conformance:c0:1', { title: '\u00e9' }),
    },
  ],
  bindings: [
    { ...ORDERS, destination: 'plan', topic: 'topic.an' },
    { ...NOTES, destination: 'plc0', topic: 'topic.c0' },
  ],
};
const EDITED = noteSchema(undefined, { title: 'Note' });

const CHANGES: [what: string, changed: readonly Name[], after: object, before?: object][] = [
  ['renaming a contract', ['catalog'], withNote({ id: 'shop.memo' })],
  ['a new contract version', ['catalog'], withNote({ version: 2 })],
  ["editing a schema's bytes", ['catalog', 'schema'], withNote({ schema: EDITED })],
  ['renaming a topic', ['settings'], withNote({}, { topic: 'elsewhere' })],
  ['dropping a contract', NAMES, { contracts: [ORDER], bindings: [ORDERS] }],
  ['swapping two topics', ['settings'], { bindings: SWAPPED }],
  ['moving a letter from an id to its destination', ['catalog'], split('shop.not', 'enotes', 'topic'), WHOLE],
  ['moving a letter from a destination to its topic', ['settings'], LETTER_IN_TOPIC, WHOLE],
];

async function digestsOf(fork: Fork, what: string, deployment: Partial<ReturnType<typeof withNote>>) {
  const { contracts = [ORDER, NOTE], bindings = [ORDERS, NOTES] } = deployment;
  const { catalogDigest, schemaDigest } = await fork.accepts(what, 'compileCatalog', { contracts });
  const { settingsDigest } = await fork.accepts(what, 'activate', { ...ACTIVE, contracts, bindings });
  return { catalog: catalogDigest, schema: schemaDigest, settings: settingsDigest };
}

export const DIGEST_CHECKS = checksOf('catalog', [
  {
    id: 'contracts/digests/order-independent',
    rule: 'Catalog, schema and settings digests depend neither on the order of input nor on the process.',
    remedy: 'Sort identities before hashing, and hash nothing that varies between runs.',
    async run(fork) {
      for (const { contracts, bindings } of [withNote({}), COLLIDING]) {
        const first = await digestsOf(fork, 'a deployment', { contracts, bindings });
        const reversed = {
          'with the contracts reversed': { contracts: contracts.toReversed(), bindings },
          'with the bindings reversed': { contracts, bindings: bindings.toReversed() },
        };
        for (const [when, deployment] of Object.entries(reversed)) {
          const other = await digestsOf(fork, `the deployment ${when}`, deployment);
          for (const name of NAMES)
            fork.expectSame(`the same ${name} digest ${when}`, first[name], other[name]);
        }
      }

      // Sorting by id or by destination alone leaves these in the order given. A catalog need not allow them.
      for (const [what, tied] of Object.entries(TIES)) {
        const one = await fork.offers(what, 'compileCatalog', { contracts: [ORDER, tied] });
        const other = await fork.offers(`${what}, reversed`, 'compileCatalog', { contracts: [tied, ORDER] });
        if (!one || !other) continue;
        const same = one.catalogDigest === other.catalogDigest && one.schemaDigest === other.schemaDigest;
        fork.expect(same, `the same digests for ${what} in either order`, 'other digests');
      }
      await fork.expectSameInNewProcess();
    },
  },
  {
    id: 'contracts/digests/unambiguous',
    rule: 'A digest changes with any identity in it, even when text only moves from one part to the next.',
    remedy: 'Hash every identity and schema hash, and put its length before each piece of text.',
    async run(fork) {
      for (const [what, names, after, before = {}] of CHANGES) {
        const from = await digestsOf(fork, `the deployment before ${what}`, before);
        const to = await digestsOf(fork, what, after);
        for (const name of names)
          fork.expect(to[name] !== from[name], `another ${name} digest after ${what}`, 'the same digest');
      }
    },
  },
]);
