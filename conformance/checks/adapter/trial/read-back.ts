import type { Finding } from '../../../../reports/model';
import type { Destination, StoredMessage } from '../../../brokers/broker';
import { demandNone } from '../../../harness/check';
import { eventually } from '../../../support/waiting';
import { describeBytes, markersIn, type TestMessage } from './messages';
import type { AdapterSend } from './sender';

/** An acknowledged message is readable at once, but for the moment that a commit marker takes. */
const VISIBLE_WITHIN_MS = 2_000;
const LABELS_SHOWN = 25;
const UNMARKED = '';

const indexes = new WeakMap<readonly StoredMessage[], Map<string, StoredMessage[]>>();

function marked(marker: string, records: readonly StoredMessage[]): StoredMessage[] {
  let index = indexes.get(records);
  if (!index) {
    indexes.set(records, (index = new Map<string, StoredMessage[]>()));
    for (const record of records) {
      const markers = markersIn(record.value);
      for (const each of markers.size ? markers : [UNMARKED])
        index.set(each, [...(index.get(each) ?? []), record]);
    }
  }
  return index.get(marker) ?? [];
}

/** An empty value has no marker, so its copies are the records that have none. */
export const copiesOf = (message: TestMessage, records: readonly StoredMessage[]): StoredMessage[] =>
  marked(message.value.length ? message.marker : UNMARKED, records);

export function lossesIn(records: readonly StoredMessage[], resolved: readonly AdapterSend[]): Finding[] {
  const labels = resolved.flatMap(({ message }) => (copiesOf(message, records).length ? [] : message.label));
  if (labels.length === 0) return [];
  const more = labels.length > LABELS_SHOWN ? ` and ${labels.length - LABELS_SHOWN} more` : '';
  const [altered] = marked(UNMARKED, records);
  const instead = altered ? `. It has a value that was never sent: ${describeBytes(altered.value)}` : '';
  return [
    {
      expected: 'every resolved send to be stored on its destination',
      observed: `${labels.slice(0, LABELS_SHOWN).join(', ')}${more} resolved, and the destination does not have ${labels.length > 1 ? 'them' : 'it'}${instead}`,
    },
  ];
}

/** Reads with the suite's own client, and gives these sends a moment to show. */
export async function readUntilStored(
  destination: Destination,
  resolved: readonly AdapterSend[],
): Promise<StoredMessage[]> {
  let records: StoredMessage[] = [];
  await eventually(async () => {
    records = [...(await destination.read())];
    return lossesIn(records, resolved).length === 0;
  }, VISIBLE_WITHIN_MS);
  return records;
}

/** Reads the destination, and fails the check if a resolved send is not there. */
export async function readBack(
  destination: Destination,
  sends: readonly AdapterSend[],
): Promise<StoredMessage[]> {
  const resolved = sends.filter(
    ({ outcome, message }) => outcome === 'resolved' && message.topic === destination.topic,
  );
  const records = await readUntilStored(destination, resolved);
  demandNone(lossesIn(records, resolved));
  return records;
}

/** With no fault in the way, nothing calls for a second copy. */
export function demandSingleCopies(sends: readonly AdapterSend[], records: readonly StoredMessage[]): void {
  demandNone(
    sends
      .map(({ message }) => ({ message, copies: copiesOf(message, records).length }))
      .filter(({ copies }) => copies > 1)
      .map(({ message, copies }) => ({
        expected: `one copy of ${message.label}, with no fault in the way`,
        observed: `${copies} copies`,
      })),
  );
}
