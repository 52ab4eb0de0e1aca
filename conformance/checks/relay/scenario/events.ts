import { randomBytes, randomUUID } from 'node:crypto';
import type { DriverEvent } from '../../../driver/relay-protocol';

/** An event, and what the suite knows about it. */
export interface TestEvent extends DriverEvent {
  /** How findings and timelines name it. */
  readonly label: string;
  /** Text that only this event's payload holds. */
  readonly marker: string;
  /** The unique part of the recipient's address in the payload. */
  readonly recipient: string;
  /** `occurredAt`, in microseconds after the check's first event could occur. */
  readonly micros: number;
}

export interface EventOptions {
  /** Puts the event on that event's aggregate. By default it has one of its own. */
  on?: TestEvent;
  /** In place of a UUID of its own. */
  aggregateId?: string;
  aggregateType?: string;
  /** By default, a whole second after the event made before it. */
  micros?: number;
  /** More members for the payload object, as JSON text. */
  members?: string;
  /** By default it alternates, so that a relay which mixes up rows or types shows it. */
  eventType?: string;
  /** Gives it that event's payload and type. */
  like?: TestEvent;
  /** How many of its first sends the broker rejects, and with what text. */
  fails?: number;
  error?: string;
}

/** Unique text that survives any escaping, and is long enough to find once encoded. */
export function uniqueToken(prefix: string): string {
  return `${prefix}${randomBytes(7).toString('hex')}`;
}

const HOUR_MS = 3_600_000;
export const SECOND_MICROS = 1_000_000;

/** Makes one check's events. They lie in the past, so that none is taken for a scheduled one. */
export class Events {
  readonly all: TestEvent[] = [];
  skippedSeconds = 0;
  private readonly originMs = Math.floor((Date.now() - HOUR_MS) / 1000) * 1000;

  constructor(private readonly broker?: { fail(event: TestEvent, times: number, text?: string): void }) {}

  next(name: string, options: EventOptions = {}): TestEvent {
    const { on, aggregateId, aggregateType = 'Order', members, eventType, like } = options;
    const { micros = (this.all.length + this.skippedSeconds) * SECOND_MICROS } = options;
    const eventId = randomUUID();
    const marker = like?.marker ?? uniqueToken('mk');
    const recipient = like?.recipient ?? uniqueToken('to');
    const event = {
      eventId,
      eventType: eventType ?? like?.eventType ?? (this.all.length % 2 ? 'OrderShipped' : 'OrderPlaced'),
      aggregateType,
      aggregateId: on?.aggregateId ?? aggregateId ?? randomUUID(),
      correlationId: randomUUID(),
      idempotencyKey: randomUUID(),
      occurredAt: this.instant(micros),
      payload: `{"marker":"${marker}","recipient":"${recipient}@example.com"${members ? `,${members}` : ''}}`,
      label: `${name} (${eventId.slice(0, 4)}…)`,
      marker,
      recipient,
      micros,
    };
    this.all.push(event);
    if (options.fails) this.broker?.fail(event, options.fails, options.error);
    return event;
  }

  several(name: string, count: number, options?: EventOptions): TestEvent[] {
    return Array.from({ length: count }, (_, index) => this.next(`${name}${index + 1}`, options));
  }

  byId(eventId: unknown): TestEvent | undefined {
    return this.all.find((event) => sameId(eventId, event.eventId));
  }

  private instant(micros: number): string {
    const text = new Date(this.originMs + Math.floor(micros / 1000)).toISOString();
    const rest = micros % 1000;
    return rest ? text.replace('Z', `${String(rest).padStart(3, '0')}Z`) : text;
  }
}

/** Some platforms print a UUID in capitals. */
export function sameId(value: unknown, id: string): boolean {
  return typeof value === 'string' && value.toLowerCase() === id;
}

export function onTheWire({ label, marker, recipient, micros, ...event }: TestEvent): DriverEvent {
  return event;
}

export function labels(events: readonly TestEvent[]): string {
  return events.map((event) => event.label).join(', ');
}
