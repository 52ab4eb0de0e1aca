import Ajv2020 from 'ajv/dist/2020';
import addFormats from 'ajv-formats';
import { compileCatalog, createEncoder, Decimal, field, record, sha256 } from '../reference-impl/contracts';
import type { Benchmark } from './benchmark';
import { median } from './relay/median';

class Line extends record({
  sku: field.string,
  title: field.string,
  count: field.int32,
  price: field.decimal,
}) {}

const ORDER_FIELDS = {
  orderId: field.string,
  customerId: field.int64,
  email: field.string,
  placedAt: field.string,
  currency: field.enum('EUR', 'USD'),
  total: field.decimal,
  gift: field.boolean,
  note: field.optional(field.string),
  lines: field.list(Line),
};
class Order extends record(ORDER_FIELDS) {}

const closed = (properties: object): object => ({
  type: 'object',
  required: Object.keys(properties),
  properties,
  additionalProperties: false,
});

const SCHEMA = {
  $id: 'urn:bench:order:1',
  ...closed({
    orderId: { type: 'string', format: 'uuid' },
    customerId: { type: 'integer', minimum: 1 },
    email: { type: 'string', format: 'email' },
    placedAt: { type: 'string', format: 'date-time' },
    currency: { enum: ['EUR', 'USD'] },
    total: { type: 'number', minimum: 0 },
    gift: { type: 'boolean' },
    note: { type: 'string', maxLength: 500 },
    lines: {
      type: 'array',
      minItems: 1,
      items: closed({
        sku: { type: 'string', pattern: '^[A-Z]{3}-\\d{4}$' },
        title: { type: 'string', maxLength: 200 },
        count: { type: 'integer', minimum: 1 },
        price: { type: 'number', minimum: 0 },
      }),
    },
  }),
};

const METADATA = {
  eventId: '7f3a1c52-9d0e-4b6f-8a21-3c5d7e9f0b14',
  occurredAt: '2026-01-02T03:04:05.678901Z',
  tenant: 'acme',
  aggregateType: 'order',
  aggregateId: 'order-1001',
  correlationId: 'request-77',
};

/** Many short rounds, so that a drift of the machine falls on both sides of each round's ratio alike. */
const ROUNDS = 101;
const WARM_UP_ROUNDS = 5;
const BYTES_A_ROUND = 4_000_000;

interface Contenders {
  bytes: number;
  contracts: () => unknown;
  stock: () => unknown;
}

/** The same event for both: the stock side writes the same envelope, and validates the payload as an object. */
function contenders(lineCount: number, customerId = 4_815_162_342n): Contenders {
  const bytes = Buffer.from(JSON.stringify(SCHEMA));
  const contribution = { id: 'bench.order', version: 1, destination: 'orders', payloadType: Order };
  const encoder = createEncoder(
    compileCatalog([
      { ...contribution, fieldOrder: Object.keys(ORDER_FIELDS), schema: { bytes, sha256: sha256(bytes) } },
    ]),
  );
  const order = new Order({
    orderId: '0b9c6f0e-52a1-4d3b-9f47-6e8d1a2c3b45',
    customerId,
    email: 'buyer@example.com',
    placedAt: '2026-01-02T03:04:05Z',
    currency: 'EUR',
    total: new Decimal('249.75'),
    gift: false,
    note: 'Leave the parcel with the neighbour on the second floor if nobody answers.',
    lines: Array.from({ length: lineCount }, (_, index) => {
      return new Line({
        sku: `KIT-${1000 + index}`,
        title: `Stainless steel kettle, model ${index}`,
        count: 1,
        price: new Decimal('49.95'),
      });
    }),
  });
  const { envelope } = encoder.encode(order, METADATA);
  const plain = JSON.parse(Buffer.from(envelope).toString()) as { payload: unknown };
  const validate = addFormats(new Ajv2020()).compile(SCHEMA);
  if (!validate(plain.payload) || JSON.stringify(plain).length !== envelope.length)
    throw new Error('the two sides differ');
  return {
    bytes: envelope.length,
    contracts: () => encoder.encode(order, METADATA),
    stock: () => validate(plain.payload) && JSON.stringify(plain),
  };
}

/** Microseconds of CPU for one call, so that other processes do not count. */
function cost(work: () => unknown, bytes: number): number {
  const calls = Math.ceil(BYTES_A_ROUND / bytes);
  const before = process.cpuUsage();
  for (let call = 0; call < calls; call++) work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / calls;
}

export const contracts: Benchmark = {
  id: 'contracts',
  run() {
    const [small, large] = [contenders(4), contenders(104)];
    const wide = contenders(4, 2n ** 62n);
    const rounds = Array.from({ length: WARM_UP_ROUNDS + ROUNDS }, () => ({
      stock: cost(small.stock, small.bytes),
      small: cost(small.contracts, small.bytes),
      wide: cost(wide.contracts, wide.bytes),
      large: cost(large.contracts, large.bytes),
    })).slice(WARM_UP_ROUNDS);
    type Name = keyof (typeof rounds)[number];
    const ratio = (name: Name, against: Name): number =>
      median(rounds.map((round) => round[name] / round[against]));
    const shown = (name: Name): string => `${median(rounds.map((round) => round[name])).toFixed(1)} µs`;
    return Promise.resolve([
      {
        name: 'encoding and validating a 1 KB event, against JSON.stringify plus stock Ajv',
        figures: `${shown('small')} against ${shown('stock')} of CPU, for ${small.bytes} bytes`,
        ratio: ratio('small', 'stock'),
        target: { atMost: 5 },
      },
      {
        name: 'the same with a 19-digit id, which takes the exact parser',
        figures: `${shown('wide')} against ${shown('stock')} of CPU, for ${wide.bytes} bytes`,
        ratio: ratio('wide', 'stock'),
        target: { atMost: 5 },
      },
      {
        name: 'cost of a byte at ten times the size',
        figures: `${shown('large')} for ${large.bytes} bytes, against ${shown('small')} for ${small.bytes}`,
        ratio: (ratio('large', 'small') * small.bytes) / large.bytes,
        target: { atMost: 1.5 },
      },
    ]);
  },
};
