import { randomUUID } from 'node:crypto';
import type { OutgoingRecord } from '../../../brokers/kafka/group-client';
import { fill, type Values } from '../../../driver/placeholders';
import type { HistoryEvent } from '../../../history/history';
import type { Encode } from '../config';
import type { Templates } from '../settings';

export const PARTITIONS = 3;

/** An event that is on the topic. A `probe` may have no effect, though never two. */
export type Expected = Omit<HistoryEvent, 'payload'>;

/** An event, as the suite publishes it. */
export interface ConsumerEvent extends Expected {
  readonly label: string;
  readonly partition: number;
  readonly values: Values;
}

export interface EventOptions {
  /** Puts it next on that event's aggregate. By default it has an aggregate of its own. */
  after?: ConsumerEvent;
  /** With `after`: it shares that event's time and correlation id, as two events of one transaction do. */
  tied?: boolean;
  partition?: number;
  /** It may have no effect, though never two. */
  optional?: boolean;
}

/** Makes one check's events, and their messages. */
export class Events {
  private lastMs = 0;

  constructor(
    private readonly templates: Templates,
    private readonly encode?: Encode,
  ) {}

  create(name: string, { after, tied, partition = 0, optional }: EventOptions = {}): ConsumerEvent {
    const id = randomUUID();
    const hex = id.replaceAll('-', '');
    const aggregate = after?.aggregate ?? randomUUID();
    const sequence = (after?.sequence ?? 0) + 1;
    this.lastMs = Math.max(this.lastMs + 1, Date.now());
    const shared = tied ? after?.values : undefined;
    const fields = {
      eventId: id,
      eventType: this.templates.eventType,
      aggregateType: 'order',
      aggregateId: aggregate,
      correlationId: shared?.correlationId ?? randomUUID(),
      idempotencyKey: randomUUID(),
      occurredAt: shared?.occurredAt ?? new Date(this.lastMs).toISOString(),
      traceparent: `00-${hex}-${hex.slice(0, 16)}-01`,
      sequence: String(sequence),
    };
    return {
      id,
      label: `${name} (${id.slice(0, 4)}…)`,
      aggregate,
      sequence,
      role: optional ? 'probe' : undefined,
      partition: after?.partition ?? partition,
      values: { ...fields, payload: fill(this.templates.payload, fields) },
    };
  }

  /** Events of one new aggregate, in order. */
  several(name: string, count: number, options: EventOptions = {}): ConsumerEvent[] {
    const events: ConsumerEvent[] = [];
    while (events.length < count)
      events.push(this.create(`${name}${events.length + 1}`, { ...options, after: events.at(-1) }));
    return events;
  }

  async recordOf({ values }: ConsumerEvent): Promise<OutgoingRecord> {
    const { key, value, headers } = this.templates;
    const text = fill(value, values);
    return {
      key: Buffer.from(fill(key, values)),
      value: Buffer.from((await this.encode?.(text)) ?? text),
      headers: Object.fromEntries(Object.entries(headers).map(([name, one]) => [name, fill(one, values)])),
    };
  }
}

/** How an event's id may be written on the way to PostgreSQL: as text, or as the bytes of a UUID. */
export function spellingsOf({ id }: Expected): Buffer[] {
  const hex = id.replaceAll('-', '');
  return [...[id, id.toUpperCase(), hex].map((text) => Buffer.from(text)), Buffer.from(hex, 'hex')];
}

export const mentions = (bytes: Buffer, event: Expected): boolean =>
  spellingsOf(event).some((spelling) => bytes.includes(spelling));
