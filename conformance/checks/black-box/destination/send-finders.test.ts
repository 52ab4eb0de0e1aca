import { gzipSync } from 'node:zlib';
import { EventSource } from '../rig/event-source';
import { Intake } from './intake';
import { ByMention } from './send-finders';

const events = new EventSource(1, false);
const [a, b] = [events.create('a'), events.create('b')];
const intake = new Intake(events, undefined);
const publish = ({ id, text }) => Buffer.from(`PUB orders id=${id}\n${text}\n`);
const sendsIn = (pieces) => pieces.flatMap((piece) => (piece.events ? [piece.events] : []));
const joined = (pieces) => Buffer.concat(pieces.map(({ bytes }) => bytes));

test('finds each send once and loses no byte, wherever the reads are cut', () => {
  const stream = Buffer.concat([publish(a), publish(b)]);
  for (let size = 1; size <= stream.length; size++) {
    const finder = new ByMention(intake, () => undefined);
    const pieces = [];
    for (let at = 0; at < stream.length; at += size)
      pieces.push(...finder.piecesOf(stream.subarray(at, at + size)));
    expect([sendsIn(pieces), joined(pieces).equals(stream)]).toEqual([[[a.id], [b.id]], true]);
    // What crosses while the second is held: all of the first, and not all of the second.
    const crossed = joined(
      pieces.slice(
        0,
        pieces.findLastIndex((piece) => piece.events),
      ),
    ).toString();
    expect([crossed.includes(publish(a).toString()), crossed.includes(b.id)]).toEqual([true, false]);
  }
});

test('takes the same event after a reply for another send, and finds one in gzip', () => {
  const finder = new ByMention(intake, () => undefined);
  const first = finder.piecesOf(publish(a));
  finder.heardReply();
  expect(sendsIn([...first, ...finder.piecesOf(gzipSync(a.text))])).toEqual([[a.id], [a.id]]);
});

test('diverts the chosen event alone, also when its address came in an earlier read', () => {
  const finder = new ByMention(intake, () => ({ events: new Set([b.id]), from: 'orders', to: 'closed' }));
  const reads = [
    Buffer.concat([publish(a), publish(b).subarray(0, 12)]),
    publish(b).subarray(12),
    publish(a),
  ];
  const pieces = reads.flatMap((read) => finder.piecesOf(read));
  expect(
    joined(pieces)
      .toString()
      .match(/(?<=PUB )\w+/g),
  ).toEqual(['orders', 'closed', 'orders']);
});
