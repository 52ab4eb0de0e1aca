import type { Destination, StoredMessage } from '../../../brokers/broker';
import { demandNone, Mismatch } from '../../../harness/check';
import { TimedOut, waitUntil } from '../../../support/waiting';
import { isCopy, isUnmarked } from './compare';
import { describeBytes, type TestMessage } from './messages';
import type { AdapterSend } from './sender';

/** An acknowledged message is readable at once, but for the moment that a commit marker takes. */
const VISIBLE_WITHIN_MS = 2_000;

/** Whether `condition` came true in time. */
export async function eventually(
  timeoutMs: number,
  condition: () => boolean | Promise<boolean>,
): Promise<boolean> {
  return waitUntil('a condition', condition, { timeoutMs }).catch((error: unknown) => {
    if (error instanceof TimedOut) return false;
    throw error;
  });
}

export const copiesOf = (message: TestMessage, records: readonly StoredMessage[]): StoredMessage[] =>
  records.filter((record) => isCopy(record, message));

/** Reads the destination with the suite's own client, and fails the check if a resolved send is not there. */
export async function readBack(
  destination: Destination,
  sends: readonly AdapterSend[],
): Promise<StoredMessage[]> {
  const owed = sends
    .filter(({ outcome, message }) => outcome === 'resolved' && message.topic === destination.topic)
    .map(({ message }) => message);
  let records: StoredMessage[] = [];
  const missing = (): TestMessage[] => owed.filter((message) => copiesOf(message, records).length === 0);
  await eventually(VISIBLE_WITHIN_MS, async () => {
    records = await destination.read();
    return missing().length === 0;
  });
  const labels = missing().map(({ label }) => label);
  if (labels.length === 0) return records;
  const altered = records.find(isUnmarked);
  const instead = altered ? `. It has a value that was never sent: ${describeBytes(altered.value)}` : '';
  throw new Mismatch({
    expected: 'every resolved send to be stored on its destination',
    observed: `${labels.join(', ')} resolved, and the destination does not have ${labels.length > 1 ? 'them' : 'it'}${instead}`,
  });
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
