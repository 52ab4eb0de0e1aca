import { randomBytes } from 'node:crypto';
import type { Finding } from '../../../reports/model';
import type { StoredMessage } from '../../brokers/broker';
import { HEADERS } from './needs';
import { headerDifferences, keyDifferences, strayHeaders } from './trial/compare';
import { newMarker, type MessageParts, type TestMessage } from './trial/messages';
import type { AdapterSend } from './trial/sender';
import { demandStored, objectToChanges, warmUp, type AdapterCheck } from './trial/steps';
import type { Trial } from './trial/trial';

type Cases = Record<string, MessageParts>;
type Compare = (message: TestMessage, record: StoredMessage, all: readonly TestMessage[]) => Finding[];

const NOT_UTF8 = Buffer.from([0x41, 0x00, 0xff, 0x80]);
const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
/** What a wrong charset, a normal form or a change of line endings would alter. */
const AWKWARD_TEXT = Buffer.from('é e\u0301 日本 😀 \ufeff\u2028 \\ "\t\r\n\n');
const EVERY_ASCII = EVERY_BYTE.subarray(0, 128);

/** `usual` messages must arrive. An `odd` one may be rejected, but never altered. */
async function roundTrip(
  trial: Trial,
  usual: Cases,
  odd: Cases,
  compare: Compare = () => [],
): Promise<{ summary: string }> {
  const route = await warmUp(trial, 'patient');
  const sends: AdapterSend[] = [];
  for (const [label, parts] of Object.entries({ ...usual, ...odd }))
    sends.push(await route.send(`the message with ${label}`, parts));
  await demandStored(trial, sends.slice(0, Object.keys(usual).length));
  const messages = sends.map(({ message }) => message);
  objectToChanges(trial, sends, (message, record) => compare(message, record, messages));
  const rejected = sends
    .filter(({ outcome }) => outcome === 'rejected')
    .map(({ message }) => `; rejected ${message.label}`);
  return { summary: `${sends.length - rejected.length} messages compared${rejected.join('')}` };
}

export const fidelityChecks: AdapterCheck[] = [
  {
    id: 'adapter/value-bytes',
    level: 'required',
    rule: 'The value arrives byte for byte.',
    remedy:
      'Hand the client exactly the bytes given: do not decode, parse or wrap them. A seam of text must write UTF-8, and be declared with `carries`.',
    run(trial) {
      const marker = newMarker();
      const json = ` { "n" : 9007199254740993, "e\u0301" : "${marker}😀", "x" : 1.0 }\r\n`;
      const { bytes } = trial.venue.carries;
      const usual = {
        ...(bytes
          ? { 'bytes that are not UTF-8': { filling: NOT_UTF8 }, 'every byte': { filling: EVERY_BYTE } }
          : { 'text beyond ASCII': { filling: AWKWARD_TEXT } }),
        '300 KB': { filling: randomBytes(300_000) },
        'loosely written JSON': { marker, value: Buffer.from(json) },
      };
      const odd = {
        'an empty value': { value: Buffer.alloc(0) },
        '900 KB': { filling: randomBytes(900_000) },
        ...(!bytes && { 'control characters': { filling: EVERY_ASCII } }),
      };
      return roundTrip(trial, usual, odd);
    },
  },
  {
    id: 'adapter/key-bytes',
    level: 'required',
    rule: 'The key arrives byte for byte, and a message with no key arrives with none.',
    remedy:
      'Pass the key on as given, and none as none. Where a header must be text, use base64. Declare a seam of text with `carries`.',
    run(trial) {
      const { bytes } = trial.venue.carries;
      const usual = {
        'a text key': { key: Buffer.from(' Order-é-1') },
        ...(bytes && { 'a key that is not UTF-8': { key: NOT_UTF8 } }),
        'no key': { key: null },
      };
      const odd = {
        ...(bytes
          ? { 'a key of every byte': { key: EVERY_BYTE } }
          : { 'a key beyond ASCII': { key: AWKWARD_TEXT } }),
        'an empty key': { key: Buffer.alloc(0) },
      };
      return roundTrip(trial, usual, odd, (message, record) =>
        keyDifferences(message, record, trial.venue.broker.keyInHeader),
      );
    },
  },
  {
    id: 'adapter/headers',
    needs: [HEADERS],
    level: 'required',
    rule: 'Headers arrive with their names and their UTF-8 values unchanged, on their own message only.',
    remedy:
      'Copy every header as it is, empty ones too, into a new collection for each message. Declare a seam that has none with `carries`.',
    run(trial) {
      const usual = {
        'mixed-case names': {
          headers: { 'X-Correlation-ID': 'Ab-1', event_id: '007', 'trace.flag': 'true' },
        },
        'no headers': { headers: {} },
        '40 headers': {
          headers: Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`n${n}`, `a=${n}, b: "c"`])),
        },
      };
      const odd = {
        'a header beyond ASCII': { headers: { name: 'Zoë Zoe\u0308 日本 😀' } },
        'a content type': { headers: { 'content-type': 'application/vnd.order+avro' } },
        'an empty header': { headers: { blank: '', after: 'x' } },
        'a header of 4 KB': { headers: { long: 'abcd'.repeat(1024) } },
        ...(!trial.venue.broker.trimsHeaders && { 'spaces around a header': { headers: { padded: ' x ' } } }),
      };
      return roundTrip(trial, usual, odd, (message, record, all) => [
        ...headerDifferences(message, record),
        ...strayHeaders(message, record, all),
      ]);
    },
  },
  {
    id: 'adapter/destination',
    level: 'required',
    rule: 'A resolved send can be read back from the destination asked for, once, and from no other.',
    remedy:
      "Route each message by its own `topic`, with no prefix, respelling, default or cache of an earlier message's.",
    async run(trial) {
      const route = await warmUp(trial, 'patient');
      const destinations = [route, await trial.destination()];
      const sends: AdapterSend[] = [];
      for (const [index, { topic }] of [...destinations, ...destinations].entries())
        sends.push(await route.send(`message ${index + 1}`, { topic }));
      await demandStored(trial, sends);

      // An adapter may hold names to a convention of its own, but never respell them.
      const { nameEnding } = trial.venue.broker;
      if (!nameEnding) return {};
      const { topic } = await trial.destination('open', 1, nameEnding);
      const send = await route.send(`the message for a name that ends in ${nameEnding}`, { topic });
      return { summary: `${send.message.label} ${send.outcome}` };
    },
  },
];
