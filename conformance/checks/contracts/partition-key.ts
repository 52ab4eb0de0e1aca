import { excerpt } from '../../support/excerpt';
import { sha256 } from '../../support/sha256';
import { times } from '../../support/times';
import { checksOf, type Fork } from './fork';
import type { Params } from './protocol';
import { fromBase64, LONE_SURROGATES } from './samples';

type Identity = Params<'partitionKey'>;

const IDENTITY = { tenant: 'acme', destination: 'orders', aggregateType: 'order', aggregateId: 'id-1001' };

async function keyOf(fork: Fork, what: string, changes: Partial<Identity> = {}): Promise<string> {
  return fromBase64((await fork.accepts(what, 'partitionKey', { ...IDENTITY, ...changes })).key, 'latin1');
}

/** The ways that a length is commonly written, to recognize a hash with nothing before the four parts. */
const LENGTH_PREFIXES: ((length: number) => Buffer)[] = [
  ...[0, 1, 2, 4, 8].flatMap((width) => [
    (length: number) => Buffer.from(times(width, (at) => (at === width - 1 ? length : 0))),
    (length: number) => Buffer.from(times(width, (at) => (at === 0 ? length : 0))),
  ]),
  (length) => Buffer.from(`${length}:`),
];

/** Texts that normalizing, cutting or a narrow encoding would make equal. */
const ALIKE: [how: string, left: string, right: string][] = [
  ['in case', 'ab', 'aB'],
  ['by a leading space', 'ab', ' ab'],
  ['by a trailing space', 'ab', 'ab '],
  ['by a leading zero', '1', '01'],
  ['outside Latin-1', '\u4e2d', '\u4f2d'],
  ['in how an accent is composed', '\u00e9', 'e\u0301'],
  ['outside the BMP', '\u{1f600}', '\u{1f601}'],
  ...[150, 1000].map((length): (typeof ALIKE)[number] => [
    `after ${length} characters`,
    `${'x'.repeat(length)}a`,
    `${'x'.repeat(length)}b`,
  ]),
];

/** Pairs that careless joining or encoding would confuse. An implementation may refuse the odd ones. */
const NEIGHBOURS: [string, Partial<Identity>, Partial<Identity>][] = [
  ['a letter moved from tenant to destination', {}, { tenant: 'acm', destination: 'eorders' }],
  ['a letter moved from destination to type', {}, { destination: 'order', aggregateType: 'sorder' }],
  ['a letter moved from type to id', {}, { aggregateType: 'orde', aggregateId: 'rid-1001' }],
  ['type and id swapped', {}, { aggregateType: IDENTITY.aggregateId, aggregateId: IDENTITY.aggregateType }],
  ...[':', '|', '/', '.', '-', '_', ',', ';', '#', ' ', '::', '\t', '\n', '\0', '\x1e', '\x1f'].map(
    (mark): (typeof NEIGHBOURS)[number] => [
      `a ${JSON.stringify(mark)} moved from type to id`,
      { aggregateType: `a${mark}b`, aggregateId: 'c' },
      { aggregateType: 'a', aggregateId: `b${mark}c` },
    ],
  ),
  ...ALIKE.flatMap(([how, left, right]): typeof NEIGHBOURS => [
    [`ids that differ ${how}`, { aggregateId: left }, { aggregateId: right }],
    [`types that differ ${how}`, { aggregateType: left }, { aggregateType: right }],
  ]),
  [
    // 65 is "A", and so is 321 when cut to a byte.
    'parts whose lengths differ by 256',
    { aggregateType: 'a'.repeat(65), aggregateId: `${'b'.repeat(255)}A${'c'.repeat(65)}` },
    { aggregateType: `${'a'.repeat(65)}A${'b'.repeat(255)}`, aggregateId: 'c'.repeat(65) },
  ],
];

export const PARTITION_KEY_CHECKS = checksOf('catalog', [
  {
    id: 'contracts/partition-key/stable-hex',
    rule: 'A partition key is the ASCII of a domain-separated SHA-256 in lowercase hex, the same in every process.',
    remedy:
      'Hash a fixed domain string before the four parts, encode them as UTF-8 by name, and return the 64 hex digits as bytes.',
    async run(fork) {
      const key = await keyOf(fork, 'an identity');
      fork.expect(/^[0-9a-f]{64}$/.test(key), '64 bytes of lowercase hex', excerpt(JSON.stringify(key)));
      const parts = Object.values(IDENTITY).map((part) => Buffer.from(part));
      const bare = LENGTH_PREFIXES.map((prefix) =>
        sha256(Buffer.concat(parts.flatMap((part) => [prefix(part.length), part]))),
      );
      fork.expect(!bare.includes(key), 'a domain-separated hash', 'the SHA-256 of the four parts alone');
      fork.expect((await keyOf(fork, 'the identity again')) === key, 'the same key again', 'another key');
      await fork.offers('an id beyond ASCII', 'partitionKey', { ...IDENTITY, aggregateId: '\u00e9\u4e2d' });
      await fork.expectSameInNewProcess();
    },
  },
  {
    id: 'contracts/partition-key/unambiguous',
    rule: 'Different tenants, destinations, aggregate types or ids never give the same input to the hash.',
    remedy:
      'Write each of the four parts as its UTF-8 length and then its bytes, with no separator or normalization.',
    async run(fork) {
      const key = await keyOf(fork, 'an identity');
      for (const part of Object.keys(IDENTITY)) {
        const other = await keyOf(fork, `another ${part}`, { [part]: 'other' });
        fork.expect(other !== key, `another key for another ${part}`, 'the same key');
      }
      for (const [what, left, right] of NEIGHBOURS) {
        const one = await fork.offers(what, 'partitionKey', { ...IDENTITY, ...left });
        const other = await fork.offers(what, 'partitionKey', { ...IDENTITY, ...right });
        fork.expect(!one || one.key !== other?.key, `two keys for ${what}`, 'the same key');
      }
    },
  },
  {
    id: 'contracts/partition-key/strict-input',
    rule: 'A null tenant scope and a lone surrogate are refused, never replaced.',
    remedy: 'Check each part before encoding it: default UTF-8 encoders replace a lone surrogate silently.',
    async run(fork) {
      await keyOf(fork, 'an identity');
      await fork.refuses('a null tenant', 'partitionKey', { ...IDENTITY, tenant: null });
      for (const part of Object.keys(IDENTITY)) {
        for (const [kind, text] of Object.entries(LONE_SURROGATES)) {
          const identity = { ...IDENTITY, [part]: text };
          await fork.refuses(`a ${kind} lone surrogate in ${part}`, 'partitionKey', identity);
        }
      }
    },
  },
]);
