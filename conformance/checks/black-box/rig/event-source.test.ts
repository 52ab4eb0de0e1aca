import { EventSource } from './event-source';

const source = new EventSource(1, false);
const [event, other] = [source.create('a'), source.create('a')];
const parsed = JSON.parse(event.text);
const intact = { event: event.id, payload: event.payload };
const escaped = event.text.replace(
  /[^ -~]/g,
  (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
);

test.each([
  ['bare', event.text],
  [
    'respaced, with its keys in another order',
    JSON.stringify({ content: parsed.content, marker: parsed.marker }, null, 2),
  ],
  ['with ASCII escapes', escaped],
  ['in an envelope', `{"data":{"after":${event.text}}}`],
  ['quoted twice', JSON.stringify({ payload: JSON.stringify(event.text) })],
  ['merged with its envelope', JSON.stringify({ ...parsed, sentAt: 1 })],
  ['held twice', JSON.stringify({ raw: event.text, parsed })],
  ['in an envelope that is not JSON', `\0\x07order{1}|${event.text}|}`],
  ['in a form', new URLSearchParams({ type: 'a b', payload: event.text }).toString()],
  ['in base64', JSON.stringify({ data_base64: Buffer.from(event.text).toString('base64') })],
])('recognizes a payload that is %s', (_, value) => {
  expect(source.recognize(value, '')).toEqual([{ ...intact, carriesId: false }]);
});

test.each([`[${event.text},${other.text}]`, `${event.text}\n${other.text}\n`])(
  'splits a batch (%#)',
  (value) => {
    expect(source.recognize(value, '').map((message) => message.event)).toEqual([event.id, other.id]);
  },
);

test('finds the id in the headers, in any case', () => {
  expect(source.recognize(event.text, `id: ${event.id.toUpperCase()}`)).toEqual([
    { ...intact, carriesId: true },
  ]);
});

test.each([
  ["another event's payload", other.text],
  ['a truncated payload', event.text.slice(0, 60)],
  ['a wrong character set', Buffer.from(event.text).toString('latin1')],
  ['a number turned into a string', event.text.replace('12.5', '"12.5"')],
  ['no payload', ''],
])('sees %s as a change to the event', (_, value) => {
  const [message] = source.recognize(value, event.id);
  expect(message.event).toBe(event.id);
  expect(message.payload).not.toBe(event.payload);
});

test('matches a stranger to no event', () => {
  expect(source.recognize('{"hello":1}', '')).toEqual([{ event: undefined, payload: '{"hello":1}' }]);
});

test('makes the same events from a seed, however many probes came first', () => {
  const again = new EventSource(1, false);
  again.create('probe', { role: 'probe' });
  expect(again.create('a')).toEqual(event);
});

test("never repeats a millisecond in an aggregate's timestamps", () => {
  const stamps = Array.from({ length: 50 }, () => Date.parse(source.stamp(event).occurredAt));
  expect(new Set(stamps).size).toBe(50);
});

test.each([
  ['base64', (bytes) => `{"payload":"${bytes.toString('base64')}"}`],
  ['base64 behind a length that reads as a letter', (bytes) => `\0\0\0x${bytes.toString('base64')}`],
  ['a bytea', (bytes) => `\\x${bytes.toString('hex')}`],
])('the events of a database reply are counted in %s', (_, encode) => {
  const source = new EventSource(1, false);
  const read = [source.create('a'), source.create('b')];
  const reply = read.map(({ text }) => encode(Buffer.from(text))).join('\0');
  expect(source.mentionedIn(reply)).toEqual(read.map(({ id }) => id));
});
