import { isUtf8 } from 'node:buffer';
import { excerpt } from '../../support/excerpt';
import { exactValue, fingerprint, membersOf, readJson } from './exact-json';
import { checksOf, type Fork } from './fork';
import type { OrderValues, Params, Result } from './protocol';
import { carrying, encoding, fromBase64, METADATA_TEXTS, ORDER, orderSchema } from './samples';

const AWKWARD_TEXT = ' "quoted" \\ / \n\t\u0001 \u00e9 e\u0301 \u20ac \u2028 \u{1f600} </script> $& ';

const RATIOS = ['0.30000000000000004', '-1.25e-20', '1.5e21'];
const QUANTITIES = ['9007199254740993', '9223372036854775807', '-9223372036854775808'];
const AMOUNTS = [
  '1234567890.123456789',
  '-0.10000000000000001',
  '12345678901234567890123',
  '0.000000000000000000001',
];
const EMPTY_VALUES = { quantity: '0', express: false, channel: 'STORE', note: '', tags: [], lines: [] };
const EXTREME_LINES = [0, 0, 2147483647, -2147483648].map((count) => ({ sku: '', count }));

const ORDERS: Record<string, Partial<OrderValues>> = {
  'a plain order': {},
  'an order of empty values': EMPTY_VALUES,
  'an order with no note': { note: null },
  'an order with awkward text': {
    reference: AWKWARD_TEXT,
    note: AWKWARD_TEXT,
    tags: [AWKWARD_TEXT, '', ' ', 'null', '007'],
    lines: [{ sku: AWKWARD_TEXT, count: 1 }],
  },
  'an order with repeated and extreme lines': { lines: EXTREME_LINES },
  ...Object.fromEntries(RATIOS.map((ratio) => [`an order with the double ${ratio}`, { ratio }])),
  ...Object.fromEntries(QUANTITIES.map((quantity) => [`an order for ${quantity}`, { quantity }])),
  ...Object.fromEntries(AMOUNTS.map((amount) => [`an order of ${amount}`, { amount }])),
};

const NUMBER_VIEWS: Record<string, (value: unknown) => string | undefined> = {
  quantity: exactValue,
  amount: exactValue,
  // Any spelling that reads back as the same double is faithful.
  ratio: (value) => String(Number(String(value))),
};

function payloadOf({ validated }: Result<'encode'>): Record<string, unknown> {
  return membersOf(readJson('the validated payload', fromBase64(validated)));
}

async function expectFaithful(fork: Fork, what: string, values: Partial<OrderValues>): Promise<void> {
  const params = encoding(values);
  const payload = payloadOf(await fork.accepts(what, 'encode', params));
  const given = membersOf(readJson('the order', JSON.stringify(params.order)));
  for (const name of ORDER.fieldOrder) {
    const view = NUMBER_VIEWS[name] ?? fingerprint;
    const [wanted, found] = [view(given[name]), view(payload[name])];
    const observed = excerpt(`${wanted ?? ''} became ${found ?? 'no number'}`);
    fork.expect(wanted === found, `${name} to keep its value in ${what}`, observed);
  }
}

export const ENCODER_CHECKS = checksOf('encoder', [
  {
    id: 'contracts/encoder/deterministic',
    rule: 'The same event gives the same bytes, every time and in every process.',
    remedy:
      'Write only what the caller passed: no clock, no random value, no map iteration order, no default charset or time zone.',
    async run(fork) {
      const { envelope } = await fork.accepts('an order', 'encode', encoding());
      for (const [what, values] of Object.entries(ORDERS))
        await fork.offers(what, 'encode', encoding(values));
      const again = await fork.accepts('the order a second time', 'encode', encoding());
      fork.expectSame('the same envelope a second time', fromBase64(envelope), fromBase64(again.envelope));
      await fork.expectSameInNewProcess();
    },
  },
  {
    id: 'contracts/encoder/field-order',
    rule: 'Fields are written in the frozen order that the contract states, and no others are.',
    remedy: 'Walk the compiled field order, not the instance or a sorted map.',
    async run(fork) {
      const payload = payloadOf(await fork.accepts('an order', 'encode', encoding()));
      const [wanted, found] = [ORDER.fieldOrder.join(', '), Object.keys(payload).join(', ')];
      fork.expect(found === wanted, `the fields ${wanted}`, found);
      const hasLines = Array.isArray(payload.lines) && payload.lines.length > 0;
      fork.expect(hasLines, 'lines to hold nested records', 'it holds none');
      for (const line of Object.values(membersOf(payload.lines))) {
        const fields = Object.keys(membersOf(line)).join(', ');
        fork.expect(fields === 'sku, count', 'the fields sku, count in a nested record', fields);
      }
    },
  },
  {
    id: 'contracts/encoder/exact-values',
    rule: 'Every value reaches the payload unchanged: text, list order, and each digit of a 64-bit integer or a decimal.',
    remedy: 'Write integers and decimals from their own digits, never through a double.',
    async run(fork) {
      for (const [what, values] of Object.entries(ORDERS)) await expectFaithful(fork, what, values);
    },
  },
  {
    id: 'contracts/encoder/validated-bytes',
    rule: 'A payload is validated against its schema, and the very bytes that were validated end the envelope.',
    remedy:
      'Encode the payload once, validate those bytes, and copy them into the envelope as its last member.',
    async run(fork) {
      const awkward = encoding({ note: AWKWARD_TEXT, amount: '10.50', ratio: '1.0' });
      for (const params of [encoding(), awkward]) {
        const result = await fork.accepts('an order', 'encode', params);
        const bytes = Buffer.from(result.envelope, 'base64');
        const [envelope, validated] = [bytes.toString('latin1'), fromBase64(result.validated, 'latin1')];
        fork.expect(isUtf8(bytes), 'an envelope in UTF-8', 'malformed UTF-8');
        readJson('the envelope', bytes.toString());
        const isTheOrder = payloadOf(result).reference === params.order.reference;
        fork.expect(isTheOrder, 'the order to be what was validated', excerpt(validated));
        const at = envelope.lastIndexOf(validated);
        const endsIt = at > 0 && /^[\s}\]]*$/.test(envelope.slice(at + validated.length));
        const observed = at < 0 ? 'they are not in it' : 'they are elsewhere in it';
        fork.expect(endsIt, 'the validated bytes at the end of the envelope', observed);
      }
      // Metadata may be held to a narrow alphabet. What is let in must be escaped.
      for (const name of METADATA_TEXTS) {
        for (const text of ['a"b\\c', 'a\nb']) {
          const what = `${JSON.stringify(text)} as ${name}`;
          const reply = await fork.offers(what, 'encode', carrying(name, text));
          if (reply) readJson(`the envelope with ${what}`, fromBase64(reply.envelope));
        }
      }
      const schema = orderSchema({
        note: { type: 'string', maxLength: 3 },
        tags: { type: 'array', items: { type: 'string', format: 'date' } },
      });
      const constrained = (values: Partial<OrderValues>): Params<'encode'> =>
        encoding({ note: 'abc', tags: ['2026-01-02'], ...values }, { contract: { ...ORDER, schema } });
      await fork.accepts('a payload that its schema allows', 'encode', constrained({}));
      await fork.refusesEach('encode', {
        'a payload that breaks its schema': constrained({ note: 'abcd' }),
        'a payload that breaks a format': constrained({ tags: ['2026-01-02', 'yesterday'] }),
      });
    },
  },
]);
