import { fill, type Values } from '../../../driver/placeholders';
import type { DriverEvent } from '../../../driver/relay-protocol';
import type { Templates } from '../../consumer/settings';

/** What makes a relay's test event one that the consumer can apply: its type, and the members of its payload. */
export function readableBy(
  { eventType, payload }: Templates,
  event: DriverEvent,
  sequence: number,
): Pick<DriverEvent, 'eventType' | 'payload'> {
  const hex = event.eventId.replaceAll('-', '');
  const values: Values = {
    traceparent: `00-${hex}-${hex.slice(0, 16)}-01`,
    ...event,
    eventType,
    sequence: String(sequence),
  };
  const members = fill(payload, values).slice(1, -1);
  return { eventType, payload: members ? `${event.payload.slice(0, -1)},${members}}` : event.payload };
}
