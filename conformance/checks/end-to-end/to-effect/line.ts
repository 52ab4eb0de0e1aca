import { fill, type Values } from '../../../driver/placeholders';
import type { DriverEvent } from '../../../driver/relay-protocol';
import { withAftermath } from '../../../harness/aftermath';
import { openConsumerRig } from '../../consumer/rig/open-rig';
import type { ConsumerPlan, ConsumerRig } from '../../consumer/rig/rig';
import type { Templates } from '../../consumer/settings';

/** The consumer has its aftermath first, and answers for nothing that the relay's own then sends. */
export async function withConsumer<T>(
  plan: ConsumerPlan,
  scenario: (rig: ConsumerRig) => Promise<T> | T,
): Promise<T> {
  const rig = await openConsumerRig(plan);
  const { scope } = rig.parts;
  return withAftermath(scope, () => scenario(rig)).finally(() => (scope.subject = undefined));
}

/** What makes a relay's test event one that the consumer can apply: its type, and the members of its payload. */
export function readableBy(
  { eventType, payload }: Templates,
  event: DriverEvent,
  sequence: number,
): Pick<DriverEvent, 'eventType' | 'payload'> {
  const hex = event.eventId.replaceAll('-', '');
  const traceparent = `00-${hex}-${hex.slice(0, 16)}-01`;
  const values: Values = { traceparent, ...event, eventType, sequence: String(sequence) };
  const members = fill(payload, values).slice(1, -1);
  return { eventType, payload: members ? `${event.payload.slice(0, -1)},${members}}` : event.payload };
}
