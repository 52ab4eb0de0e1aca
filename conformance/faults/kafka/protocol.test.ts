import fc from 'fast-check';
import { capVersions } from './cap-versions';
import { APIS } from './apis';
import { kafkaFrames } from './frames';
import { refuseProduce } from './refuse-produce';
import { readRequest } from './requests';
import { rewriteAddresses } from './rewrite-addresses';

fc.configureGlobal({ seed: 20260131, numRuns: 300 });

const forAll = (title, arbitraries, holds) =>
  test(title, () => fc.assert(fc.asyncProperty(...arbitraries, async (...values) => holds(...values))));

// An encoder of its own, so that a mistake in wire.ts cannot cancel itself out.
const bytes = (...parts) => Buffer.concat(parts.flat(Infinity));
const int = (size) => (value) => {
  const buffer = Buffer.alloc(size);
  buffer.writeIntBE(value, 0, size);
  return buffer;
};
const [i16, i32] = [int(2), int(4)];
const uvarint = (n) =>
  n < 128 ? [Buffer.of(n)] : [Buffer.of(128 + (n % 128)), uvarint(Math.floor(n / 128))];
const frame = (...parts) => bytes(i32(bytes(parts).length), parts);
const filler = (length) => Buffer.alloc(length, 0xa5);
const only = (condition, ...parts) => (condition ? parts : []);
const tagged = (fields) => [
  uvarint(fields.length),
  fields.map(([tag, value]) => [uvarint(tag), uvarint(bytes(value).length), value]),
];

function encoding(flexible, unknownTags = []) {
  const length = (n, fixed) => (flexible ? uvarint(n + 1) : fixed(n));
  const tags = only(flexible, tagged(unknownTags));
  return {
    tags,
    text: (value) =>
      value === null ? length(-1, i16) : [length(Buffer.byteLength(value), i16), Buffer.from(value)],
    list: (items, encode) => [length(items.length, i32), items.map((item) => [encode(item), tags])],
  };
}

const text = fc.string({ unit: 'grapheme', maxLength: 80, size: 'max' });
const blob = fc.uint8Array({ maxLength: 200, size: 'max' }).map((array) => Buffer.from(array));
const unknownTags = fc.array(fc.tuple(fc.integer({ min: 1, max: 500 }), blob), { maxLength: 2 });
const anyPort = fc.integer({ min: 1, max: 65535 });
const node = fc.record({ id: fc.nat(), host: text, port: anyPort, rack: fc.option(text) });

forAll(
  'frames come out whole, however they are cut',
  [fc.array(blob), fc.array(fc.nat(300))],
  (bodies, sizes) => {
    const frames = bodies.map((body) => frame(body));
    const stream = bytes(frames);
    const splitter = kafkaFrames();
    let offset = 0;
    const seen = [...sizes, stream.length].flatMap((size) =>
      splitter.push(stream.subarray(offset, (offset += size))),
    );
    expect(seen).toEqual(frames);
  },
);

test('a TLS greeting is refused at once', () => {
  expect(() => kafkaFrames().push(Buffer.from('1603010200', 'hex'))).toThrow(/cannot read TLS/);
});

forAll(
  'acks is read from a Produce request of every version',
  [fc.nat(13), fc.integer(), fc.constantFrom(-1, 0, 1), fc.option(text), fc.option(text), unknownTags],
  (version, correlationId, acks, client, transaction, extra) => {
    const body = encoding(version >= 9, extra);
    const header = [i16(0), i16(version), i32(correlationId), encoding(false).text(client), body.tags];
    const encoded = frame(header, only(version >= 3, body.text(transaction)), i16(acks), filler(9));
    expect(readRequest(encoded)).toMatchObject({ version, correlationId, acks });
  },
);

forAll(
  'a refused Produce reply of every version changes in its error codes and nowhere else',
  [fc.nat(13), fc.array(fc.option(text)), unknownTags],
  (version, messages, extra) => {
    const flexible = version >= 9;
    const e = encoding(flexible, extra);
    const recordErrors = (message) => e.list([1], () => [filler(4), e.text(message)]);
    const reply = (code) => {
      const partition = (message) => [
        [filler(4), i16(code), filler(8), only(version >= 2, filler(8)), only(version >= 5, filler(8))],
        only(version >= 8, recordErrors(message), e.text(message)),
      ];
      const topic = (name) => [version >= 13 ? filler(16) : e.text(name), e.list(messages, partition)];
      return frame(i32(42), e.tags, e.list(['a', 'b'], topic), filler(4), e.tags);
    };
    expect(refuseProduce(reply(0), { version, flexible }).toString('hex')).toBe(reply(20).toString('hex'));
  },
);

const address = ({ text }, { id, host, port }) => [i32(id), text(host), i32(port)];
const endpoints = (e, nodes, extra) =>
  tagged([[0, e.list(nodes, (n) => [address(e, n), e.text(n.rack)])], ...extra]);

/** Name, API key, the versions that carry addresses, the first flexible one, and the body of a reply. */
const REPLIES = [
  [
    'Metadata',
    3,
    [0, 13],
    9,
    (e, v, nodes) => [
      only(v >= 3, filler(4)),
      e.list(nodes, (n) => [address(e, n), only(v >= 1, e.text(n.rack))]),
      filler(30),
    ],
  ],
  [
    'FindCoordinator',
    10,
    [0, 6],
    3,
    (e, v, nodes) =>
      v >= 4
        ? [filler(4), e.list(nodes, (n) => [e.text('group'), address(e, n), i16(0), e.text(n.rack)]), e.tags]
        : [only(v >= 1, i32(7)), i16(0), only(v >= 1, e.text(nodes[0].rack)), address(e, nodes[0]), e.tags],
  ],
  [
    'DescribeCluster',
    60,
    [0, 2],
    0,
    (e, v, nodes) => [
      [filler(6), e.text(null), only(v >= 1, filler(1)), e.text('cluster'), filler(4)],
      e.list(nodes, (n) => [address(e, n), e.text(n.rack), only(v >= 2, filler(1))]),
      [filler(4), e.tags],
    ],
  ],
  [
    'Produce',
    0,
    [10, 13],
    9,
    (e, v, nodes, extra) => {
      const partition = (n) => [filler(30), e.list([n], () => [filler(4), e.text(n.rack)]), e.text(n.rack)];
      const topic = (name) => [v >= 13 ? filler(16) : e.text(name), e.list(nodes, partition)];
      return [e.list(['a', 'b'], topic), filler(4), endpoints(e, nodes, extra)];
    },
  ],
  [
    'Fetch',
    1,
    [16, 18],
    12,
    (e, _, nodes, extra) => {
      const aborted = e.list([1], () => filler(16));
      const partition = () => [filler(30), aborted, filler(4), uvarint(301), filler(300)];
      const topic = () => [filler(16), e.list(nodes, partition)];
      return [filler(10), e.list([1], topic), endpoints(e, nodes, extra)];
    },
  ],
];

const reroute = ({ host, port }) => ({ host: `proxy-of-${host}`, port: 65536 - port });

for (const [name, apiKey, [min, max], flexibleFrom, body] of REPLIES)
  forAll(
    `a ${name} reply changes in its addresses and nowhere else`,
    [fc.integer({ min, max }), fc.array(node, { minLength: 1, maxLength: 3 }), unknownTags],
    async (version, nodes, extra) => {
      const e = encoding(version >= flexibleFrom, extra);
      const reply = (list) => frame(i32(42), e.tags, body(e, version, list, extra));
      const request = { apiKey, version, flexible: version >= APIS[apiKey].flexibleFrom };
      const rewritten = await rewriteAddresses(reply(nodes), request, async (old) => reroute(old));
      const rerouted = nodes.map((n) => ({ ...n, ...reroute(n) }));
      expect(rewritten.toString('hex')).toBe(reply(rerouted).toString('hex'));
    },
  );

forAll(
  'a reply of arbitrary bytes is refused as malformed, or stays one frame',
  [fc.constantFrom(...REPLIES), fc.nat(18), blob],
  async ([, apiKey, , from], version, body) => {
    const request = { apiKey, version, flexible: version >= from };
    await rewriteAddresses(frame(body), request, async () => ({ host: 'proxy', port: 1 })).then(
      (rewritten) => expect(kafkaFrames().push(rewritten)).toEqual([rewritten]),
      (error) => expect(error.message).toMatch(/^A Kafka (frame|varint)/),
    );
  },
);

forAll(
  'no version is offered whose replies the proxy cannot read',
  [fc.boolean(), fc.array(fc.tuple(fc.nat(70), fc.nat(30))), unknownTags],
  (flexible, offers, extra) => {
    const { list } = encoding(flexible, extra);
    const offer = ([key, max]) => [i16(key), i16(0), i16(max)];
    const reply = (apis) => frame(i32(42), i16(0), list(apis, offer));
    const capped = offers.map(([key, max]) => [key, Math.min(max, APIS[key]?.newest ?? max)]);
    expect(capVersions(reply(offers), flexible)).toEqual(reply(capped));
  },
);
