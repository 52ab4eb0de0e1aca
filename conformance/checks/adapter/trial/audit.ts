import type { Finding } from '../../../../reports/model';
import type { StoredMessage } from '../../../brokers/broker';
import { valueDifferences } from './compare';
import { describeBytes } from './messages';
import { copiesOf, lossesIn } from './read-back';
import type { AdapterSend } from './sender';

/** What a check's sends did to one destination. */
export interface Account {
  readonly records: readonly StoredMessage[];
  /** The sends to this destination. */
  readonly sends: readonly AdapterSend[];
  /** Those of them that had resolved before the records were read. */
  readonly resolved: readonly AdapterSend[];
  /** How many copies one send may leave: one, and one more for each reason that it had to resend. */
  readonly copiesAllowed: (send: AdapterSend) => number;
}

/** The rules that every check is held to, whatever it is about. Each gives one finding at most. */
export function audit(account: Account): Finding[] {
  const { records, resolved } = account;
  return [lossesIn(records, resolved), inventions(account), changes(account), surplus(account)].flatMap(
    (findings) => findings.slice(0, 1),
  );
}

function inventions({ records, sends }: Account): Finding[] {
  const known = new Set(sends.flatMap(({ message }) => copiesOf(message, records)));
  const strangers = records.filter((record) => !known.has(record));
  return strangers.map(({ value }) => ({
    expected: 'a destination to hold only what was sent to it',
    observed: `${strangers.length} more, the first with the value ${describeBytes(value)}`,
    fix: 'Store each message on its own topic, and nothing else there.',
  }));
}

function changes({ records, sends }: Account): Finding[] {
  return sends
    .flatMap(({ message }) => copiesOf(message, records).flatMap((copy) => valueDifferences(message, copy)))
    .map((finding) => ({
      ...finding,
      fix: 'Pass the value on as it is. If your seam takes only text, say so with `carries`.',
    }));
}

function surplus({ records, sends, copiesAllowed }: Account): Finding[] {
  return sends.flatMap(({ message }) => {
    const copies = copiesOf(message, records).length;
    if (copies <= 1) return [];
    const repeats = sends.filter((send) => send.message.marker === message.marker);
    const allowed = repeats.reduce((sum, send) => sum + copiesAllowed(send), 0);
    if (copies <= allowed) return [];
    return {
      expected: `no more copies of ${message.label} than its sends and faults account for: ${allowed}`,
      observed: `${copies} copies`,
      fix: 'Resend only a message whose acknowledgement has not come.',
    };
  });
}
