import { twisted } from './encoder-input';
import { capable, type ContractsCheck } from './fork';
import {
  deepestAllowed,
  filler,
  heavyText,
  longNumber,
  longText,
  maskedLimits,
  oversizeDocuments,
  oversizeValues,
  past,
} from './limit-probes';
import { ownEnvelope } from './own-envelope';
import { isRefusal } from './protocol';
import { encoding, METADATA, ORDER, orderSchema, parsing } from './samples';

/** An accepted envelope comes back with its payload, and both must fit in one message. */
const LARGEST_REPLY = 2_000_000;
const SECRET = 'zq5f1c-private';

export const LIMIT_CHECKS: ContractsCheck[] = [
  {
    id: 'contracts/limits/parser',
    level: 'required',
    needs: capable('encoder'),
    rule: 'The parser limits depth, strings, arrays, objects, numbers, payloads and envelopes.',
    remedy: 'Enforce each limit that the driver declares while parsing, not on the finished tree.',
    async run(fork) {
      const { limits } = fork.hello;
      await fork.accepts('a small payload', 'parse', parsing('{"a":[1,"b"]}'));
      const envelope = await ownEnvelope(fork);
      for (const [what, text] of Object.entries(oversizeDocuments(limits)))
        await fork.refuses(what, 'parse', parsing(text));
      for (const [what, text] of Object.entries(oversizeValues(limits)))
        await fork.refuses(`${what}, in an envelope,`, 'parse', parsing(envelope.around(text), 'envelope'));
      const own = envelope.bytes;
      const spaces = Buffer.alloc(Math.max(0, past(limits, 'envelopeBytes') - own.length), ' ');
      const oversize = Buffer.concat([own.subarray(0, 1), spaces, own.subarray(1)]);
      await fork.refuses('an envelope past the envelopeBytes limit', 'parse', parsing(oversize, 'envelope'));
      await fork.ask('the deepest arrays that the limits allow', 'parse', parsing(deepestAllowed(limits)));
      return { summary: maskedLimits(limits) };
    },
  },
  {
    id: 'contracts/limits/writer',
    level: 'required',
    needs: capable('encoder'),
    rule: 'The writer limits depth, strings, lists, records, numbers, payloads and envelopes.',
    remedy: 'Enforce each limit that the driver declares while writing, and count bytes, not characters.',
    async run(fork) {
      const { limits } = fork.hello;
      const empty = await fork.accepts('an order', 'encode', encoding({ tags: [] }));
      const payloadBytes = past(limits, 'payloadBytes');
      const line = { sku: '', count: 0 };
      await fork.refusesEach('encode', {
        'a type past the depth limit': twisted('too-deep'),
        'a type past the objectSize limit': twisted('too-wide'),
        'a string past the stringCharacters limit': encoding({ note: longText(limits) }),
        'a string past the stringBytes limit': encoding({ note: heavyText(limits) }),
        'a list past the arrayLength limit': encoding({
          tags: Array<string>(past(limits, 'arrayLength')).fill(''),
        }),
        'a list item past the stringCharacters limit': encoding({ tags: ['a', longText(limits)] }),
        'a nested string past the stringBytes limit': encoding({
          lines: [{ sku: heavyText(limits), count: 1 }],
        }),
        // Left out where only payloadBytes could refuse it, as the request would be huge.
        ...(limits.arrayLength * JSON.stringify(line).length < limits.payloadBytes && {
          'a list of records past the arrayLength limit': encoding({
            lines: Array<typeof line>(past(limits, 'arrayLength')).fill(line),
          }),
        }),
        'a decimal past the numberCharacters limit': encoding({ amount: longNumber(limits) }),
        'a payload past the payloadBytes limit': encoding({ tags: filler(limits, payloadBytes) }),
        'a multi-byte payload past the payloadBytes limit': encoding({
          tags: filler(limits, payloadBytes, '\u20ac'),
        }),
      });

      // The room between the two size limits is the implementation's own, so these may be accepted.
      const envelopeBytes = past(limits, 'envelopeBytes');
      const room =
        Math.min(limits.payloadBytes, limits.envelopeBytes) - Buffer.byteLength(empty.validated, 'base64');
      const fullest = filler(limits, Math.max(0, room - 3 * filler(limits, room).length));
      const probes = {
        'long metadata': encoding(
          {},
          { metadata: { ...METADATA, correlationId: 'a'.repeat(envelopeBytes) } },
        ),
        ...(room <= LARGEST_REPLY && { 'a payload at its limit': encoding({ tags: fullest }) }),
      };
      for (const [what, params] of Object.entries(probes)) {
        const reply = await fork.ask(what, 'encode', params);
        const size = isRefusal(reply) ? 0 : Buffer.byteLength(reply.envelope, 'base64');
        fork.expect(
          size < envelopeBytes,
          `no envelope past the envelopeBytes limit, given ${what}`,
          `${size} bytes`,
        );
      }
      return { summary: maskedLimits(limits) };
    },
  },
  {
    id: 'contracts/limits/before-allocation',
    level: 'required',
    needs: capable('encoder'),
    rule: "Limits bite before the large allocation: a list's length is checked first, and an extreme exponent is refused.",
    remedy: 'Ask a list for its length before copying it, and a decimal for its scale before printing it.',
    async run(fork) {
      await fork.accepts('an order', 'encode', encoding());
      const refusal = await fork.refuses('a list of two billion items', 'encode', twisted('endless-list'));
      if (refusal)
        fork.expect(
          refusal.reads === 0,
          'no item of an over-long list to be read',
          `${refusal.reads ?? 'uncounted'} reads`,
        );
      for (const amount of ['1E+999999999', '1E-999999999'])
        await fork.refuses(`the decimal ${amount}`, 'encode', encoding({ amount }));
    },
  },
  {
    id: 'contracts/limits/quiet-refusals',
    level: 'hardening',
    needs: capable('encoder'),
    rule: 'A refusal quotes no value from the payload, because refusals end up in logs.',
    remedy: "Name the path and the rule. Do not pass on a parser's or a validator's own message.",
    async run(fork) {
      const contract = {
        ...ORDER,
        schema: orderSchema({ note: { enum: ['a'] }, reference: { pattern: '^ref' } }),
      };
      await fork.accepts('an order', 'encode', encoding({ note: 'a' }, { contract }));
      const messages = [
        await fork.refuses('a value outside an enum', 'encode', encoding({ note: SECRET }, { contract })),
        await fork.refuses(
          'a value off its pattern',
          'encode',
          encoding({ note: 'a', reference: SECRET }, { contract }),
        ),
        await fork.refuses(
          'a long string',
          'encode',
          encoding({ note: SECRET + longText(fork.hello.limits) }),
        ),
        await fork.refuses('a lone surrogate', 'encode', encoding({ note: `${SECRET}\ud800` })),
        await fork.refuses('a bare word', 'parse', parsing(`{"a":${SECRET}}`)),
        await fork.refuses('a duplicate key', 'parse', parsing(`{"a":"${SECRET}","a":"${SECRET}"}`)),
      ];
      const leaks = messages.filter((refusal) => refusal?.refused.includes(SECRET.slice(0, 6))).length;
      fork.expect(
        leaks === 0,
        'no payload value in a refusal',
        `${leaks} of ${messages.length} refusals quote one`,
      );
    },
  },
];
