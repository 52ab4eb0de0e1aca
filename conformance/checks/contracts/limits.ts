import { times } from '../../support/times';
import { checksOf, type Fork } from './fork';
import * as probes from './limit-probes';
import { ownEnvelope } from './own-envelope';
import type { Metadata } from './protocol';
import {
  carrying,
  encoding,
  METADATA,
  METADATA_TEXTS,
  ORDER,
  orderSchema,
  parsing,
  twisted,
} from './samples';

/** An accepted envelope comes back with its payload, and both must fit in one message. */
const LARGEST_REPLY = 2_000_000;
const SECRET = 'zq5f1c-private';

/** Each free text of the metadata, made about as long as the implementation takes it. */
async function longestMetadata(fork: Fork, character: string): Promise<Metadata> {
  const { limits } = fork.hello;
  const metadata = { ...METADATA };
  for (const name of METADATA_TEXTS) {
    let [text = ''] = probes.filler(limits, Math.min(limits.stringBytes, LARGEST_REPLY / 10), character);
    while (text && !(await fork.offers(`a long ${name}`, 'encode', carrying(name, text))))
      text = text.slice(0, text.length / 2);
    if (text) metadata[name] = text;
  }
  return metadata;
}

/** The room between the two size limits is the implementation's own, so each of these may be accepted. */
async function expectBoundedEnvelope(fork: Fork, room: number, character: string): Promise<void> {
  const { limits } = fork.hello;
  const [tooMany, weight] = [probes.past(limits, 'envelopeBytes'), Buffer.byteLength(character)];
  const quotes = 3 * probes.filler(limits, room, character).length;
  const tags = probes.filler(limits, Math.max(0, room - quotes - weight + 1), character);
  const metadata = await longestMetadata(fork, character);
  const roomy = {
    'long metadata': carrying('correlationId', character.repeat(Math.ceil(tooMany / weight))),
    ...(room <= LARGEST_REPLY && {
      'a payload at its limit': encoding({ tags }),
      'a payload and metadata at their limits': encoding({ tags }, { metadata }),
    }),
  };
  for (const [name, params] of Object.entries(roomy)) {
    const what = weight > 1 ? `${name}, in multi-byte text` : name;
    const size = Buffer.byteLength((await fork.offers(what, 'encode', params))?.envelope ?? '', 'base64');
    fork.expect(size < tooMany, `no envelope past the envelopeBytes limit, given ${what}`, `${size} bytes`);
  }
}

export const LIMIT_CHECKS = checksOf('encoder', [
  {
    id: 'contracts/limits/parser',
    rule: 'The parser limits depth, strings, arrays, objects, numbers, payloads and envelopes.',
    remedy: 'Enforce each limit that the driver declares while parsing, not on the finished tree.',
    async run(fork) {
      const { limits } = fork.hello;
      await fork.accepts('a small payload', 'parse', parsing('{"a":[1,"b"]}'));
      const envelope = await ownEnvelope(fork);
      for (const [what, text] of Object.entries(probes.oversizeDocuments(limits)))
        await fork.refuses(what, 'parse', parsing(text));
      for (const [what, text] of Object.entries(probes.oversizeValues(limits)))
        await fork.refuses(`${what}, in an envelope,`, 'parse', parsing(envelope.around(text), 'envelope'));
      const own = envelope.bytes;
      const spaces = Buffer.alloc(Math.max(0, probes.past(limits, 'envelopeBytes') - own.length), ' ');
      const oversize = Buffer.concat([own.subarray(0, 1), spaces, own.subarray(1)]);
      await fork.refuses('an envelope past the envelopeBytes limit', 'parse', parsing(oversize, 'envelope'));
      const deepest = parsing(probes.deepestAllowed(limits));
      await fork.offers('the deepest arrays that the limits allow', 'parse', deepest);
      return { summary: probes.maskedLimits(limits) };
    },
  },
  {
    id: 'contracts/limits/writer',
    rule: 'The writer limits depth, strings, lists, records, numbers, payloads and envelopes.',
    remedy: 'Enforce each limit that the driver declares while writing, and count bytes, not characters.',
    async run(fork) {
      const { limits } = fork.hello;
      const empty = await fork.accepts('an order', 'encode', encoding({ tags: [] }));
      const [payloadBytes, items] = [probes.past(limits, 'payloadBytes'), probes.past(limits, 'arrayLength')];
      const [long, heavy] = [probes.longText(limits), probes.heavyText(limits)];
      const filled = (character: string) =>
        encoding({ tags: probes.filler(limits, payloadBytes, character) });
      const line = { sku: '', count: 0 };
      await fork.refusesEach('encode', {
        'a type past the depth limit': twisted('too-deep'),
        'a type past the objectSize limit': twisted('too-wide'),
        'a string past the stringCharacters limit': encoding({ note: long }),
        'a string past the stringBytes limit': encoding({ note: heavy }),
        'a list past the arrayLength limit': encoding({ tags: times(items, () => '') }),
        'a list item past the stringCharacters limit': encoding({ tags: ['a', long] }),
        'a nested string past the stringBytes limit': encoding({ lines: [{ sku: heavy, count: 1 }] }),
        // Left out where only payloadBytes could refuse it, as the request would be huge.
        ...(limits.arrayLength * JSON.stringify(line).length < limits.payloadBytes && {
          'a list of records past the arrayLength limit': encoding({ lines: times(items, () => line) }),
        }),
        'a decimal past the numberCharacters limit': encoding({ amount: probes.longNumber(limits) }),
        'a payload past the payloadBytes limit': filled('a'),
        'a multi-byte payload past the payloadBytes limit': filled('\u20ac'),
      });

      const room =
        Math.min(limits.payloadBytes, limits.envelopeBytes) - Buffer.byteLength(empty.validated, 'base64');
      for (const character of ['a', '\u20ac']) await expectBoundedEnvelope(fork, room, character);
      return { summary: probes.maskedLimits(limits) };
    },
  },
  {
    id: 'contracts/limits/before-allocation',
    rule: "Limits bite before the large allocation: a list's length is checked first, and an extreme exponent is refused.",
    remedy: 'Ask a list for its length before copying it, and a decimal for its scale before printing it.',
    async run(fork) {
      await fork.accepts('an order', 'encode', encoding());
      const refusal = await fork.refuses('a list of two billion items', 'encode', twisted('endless-list'));
      const reads = refusal?.reads ?? 'uncounted';
      if (refusal) fork.expect(reads === 0, 'no item of an over-long list to be read', `${reads} reads`);
      for (const amount of ['1E+999999999', '1E-999999999'])
        await fork.refuses(`the decimal ${amount}`, 'encode', encoding({ amount }));
    },
  },
  {
    id: 'contracts/limits/quiet-refusals',
    level: 'hardening',
    rule: 'A refusal quotes no value from the payload, because refusals end up in logs.',
    remedy: "Name the path and the rule. Do not pass on a parser's or a validator's own message.",
    async run(fork) {
      const schema = orderSchema({ note: { enum: ['a'] }, reference: { pattern: '^ref' } });
      const constrained = (values = {}) =>
        encoding({ note: 'a', ...values }, { contract: { ...ORDER, schema } });
      const long = SECRET + probes.longText(fork.hello.limits);
      await fork.accepts('an order', 'encode', constrained());
      const messages = [
        await fork.refuses('a value outside an enum', 'encode', constrained({ note: SECRET })),
        await fork.refuses('a value off its pattern', 'encode', constrained({ reference: SECRET })),
        await fork.refuses('a long string', 'encode', encoding({ note: long })),
        await fork.refuses('a lone surrogate', 'encode', encoding({ note: `${SECRET}\ud800` })),
        await fork.refuses('a bare word', 'parse', parsing(`{"a":${SECRET}}`)),
        await fork.refuses('a duplicate key', 'parse', parsing(`{"a":"${SECRET}","a":"${SECRET}"}`)),
      ];
      const leaks = messages.filter((refusal) => refusal?.refused.includes(SECRET.slice(0, 6))).length;
      const observed = `${leaks} of ${messages.length} refusals quote one`;
      fork.expect(leaks === 0, 'no payload value in a refusal', observed);
    },
  },
]);
