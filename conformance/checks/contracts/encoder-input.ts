import { capable, checksOf } from './fork';
import { carrying, encoding, fromBase64, twisted } from './samples';
import { LONE_SURROGATES, METADATA_TEXTS, NOTE, ORDER_VALUES } from './samples';

export const ENCODER_INPUT_CHECKS = checksOf('encoder', [
  {
    id: 'contracts/encoder/exact-type',
    rule: 'Only an instance of exactly a registered type is encoded, and never by a serializer of its own.',
    remedy: 'Compare the class itself, at every level, where `instanceof` would let a subtype through.',
    async run(fork) {
      const plain = await fork.accepts('an order', 'encode', encoding());
      await fork.refusesEach('encode', {
        'a subtype of the payload type': twisted('subtype'),
        'a subtype of a nested record': twisted('nested-subtype'),
        'a map with the same fields': twisted('map'),
        'an unregistered type with the same fields': twisted('unregistered'),
      });
      const serializing = twisted('custom-serializer');
      const custom = await fork.offers('an order with its own serializer', 'encode', serializing);
      const unchanged = !custom || custom.envelope === plain.envelope;
      fork.expect(unchanged, 'a custom serializer to have no say', 'it changed the envelope');
    },
  },
  {
    id: 'contracts/encoder/closed-types',
    needs: capable('catalog'),
    rule: 'A payload type cannot have a field that is a map, raw JSON or of any type.',
    remedy:
      'When a contract compiles, walk its type and allow only scalars, enums, optionals, lists and records.',
    async run(fork) {
      await fork.accepts('a type with a string field', 'compileCatalog', { contracts: [NOTE] });
      await fork.refusesEach('compileCatalog', {
        'a type with a map field': { contracts: [{ ...NOTE, type: 'MapNote' }] },
        'a type with a raw JSON field': { contracts: [{ ...NOTE, type: 'RawNote' }] },
        'a type with a field of any type': { contracts: [{ ...NOTE, type: 'AnyNote' }] },
      });
    },
  },
  {
    id: 'contracts/encoder/single-snapshot',
    rule: 'Each field is read once, and a list that changes while it is read is refused.',
    remedy: "Copy each field into a snapshot as it is checked, and compare a list's length before and after.",
    async run(fork) {
      const unstable = twisted('unstable-field');
      const { reads, envelope } = await fork.accepts('a field that changes once read', 'encode', unstable);
      const counted = typeof reads === 'number' ? `${reads} reads` : 'no count of reads';
      fork.expect(reads === 1, 'one read of the field', counted);
      const isFirst = fromBase64(envelope).includes(ORDER_VALUES.reference);
      fork.expect(isFirst, 'the value of the first read in the envelope', 'another value');
      await fork.refusesEach('encode', {
        'a list that grows while read': twisted('growing-list'),
        'a list that shrinks while read': twisted('shrinking-list'),
      });
    },
  },
  {
    id: 'contracts/encoder/no-repair',
    rule: 'The writer refuses lone surrogates and non-finite numbers, and never repairs them.',
    remedy:
      'Check strings and numbers before writing: libraries turn these into U+FFFD, "?", null or a string.',
    async run(fork) {
      await fork.accepts('an order with a surrogate pair', 'encode', encoding({ note: '\u{1f600}' }));
      for (const [kind, text] of Object.entries(LONE_SURROGATES)) {
        await fork.refusesEach('encode', {
          [`a ${kind} lone surrogate in a field`]: encoding({ note: text }),
          [`a ${kind} lone surrogate in a list`]: encoding({ tags: [text] }),
          [`a ${kind} lone surrogate in a nested record`]: encoding({ lines: [{ sku: text, count: 1 }] }),
        });
      }
      // An envelope need not carry these. One that does must not repair them.
      for (const name of METADATA_TEXTS) {
        const params = carrying(name, 'marker');
        const marked = await fork.accepts(`an order with another ${name}`, 'encode', params);
        if (!fromBase64(marked.envelope).includes('marker')) continue;
        for (const [kind, text] of Object.entries(LONE_SURROGATES))
          await fork.refuses(`a ${kind} lone surrogate in ${name}`, 'encode', carrying(name, text));
      }
      for (const ratio of ['NaN', 'Infinity', '-Infinity'])
        await fork.refuses(`the double ${ratio}`, 'encode', encoding({ ratio }));
    },
  },
]);
