import type { Finding, Harm } from '../../../../reports/model';
import { demandNone, LeftOut } from '../../../harness/check';
import { excerpt } from '../../../support/excerpt';
import type { Metadata } from '../config/black-box-config';
import { fill } from '../../../driver/placeholders';
import type { Opened } from '../destination/intake';
import { fieldsOf, type TestEvent } from '../rig/event-source';
import { chosenEvents, type BlackBoxCheck } from './check';

const FIELDS = ['eventType', 'aggregateId', 'correlationId', 'idempotencyKey', 'traceparent'] as const;

/** What a first send is seen to carry, which a relay need not promise to be held to on a retry. */
function carriedBy({ headers, key, text }: Opened, event: TestEvent): Metadata {
  const fields = fieldsOf(event);
  const templateOf = (value: string): string | undefined => {
    const name = FIELDS.find((field) => fields[field] === value);
    return name && `{{${name}}}`;
  };
  const carried = Object.entries(headers).flatMap(([name, value]) => {
    const template = templateOf(value);
    return template ? [[name, template] as const] : [];
  });
  const body = FIELDS.filter((field) => text.includes(fields[field])).map((field) => `{{${field}}}`);
  return { headers: Object.fromEntries(carried), key: templateOf(key), body };
}

function differences(
  { headers = {}, key, body = [] }: Metadata,
  opened: Opened,
  event: TestEvent,
  when: string,
  harm?: Harm,
): Finding[] {
  const compare = (place: string, template: string, seen: string | undefined): Finding[] => {
    const value = fill(template, fieldsOf(event));
    if (place === 'body' ? seen?.includes(value) : seen === value) return [];
    const observed = seen === undefined ? 'no such header' : `"${excerpt(seen)}"`;
    return [
      {
        key: `${place} ${template}`,
        harm,
        expected: `the ${place} to carry ${template}, "${value}", ${when}`,
        observed,
      },
    ];
  };
  return [
    ...Object.entries(headers).flatMap(([name, template]) =>
      compare(`header ${name}`, template, opened.headers[name.toLowerCase()]),
    ),
    ...(key === undefined ? [] : compare('key', key, opened.key)),
    ...body.flatMap((template) => compare('body', template, opened.text)),
  ];
}

const countOf = ({ headers = {}, key, body = [] }: Metadata): number =>
  Object.keys(headers).length + Number(key !== undefined) + body.length;

export const metadata: BlackBoxCheck = {
  id: 'black-box/metadata',
  level: 'hardening',
  rule: 'The event type, key, correlation id and trace headers arrive as promised, and a retry carries what a first send does.',
  remedy: 'Store the metadata with the event, and build every send, first or not, from the stored row.',
  needs: [chosenEvents],
  async run(rig) {
    const { events, gate, intake, settings, writers } = rig.parts;
    const relay = await rig.start();
    const stored: Opened[] = [];
    intake.onStored = (opened) => stored.push(opened);
    const copiesOf = ({ id }: TestEvent): Opened[] =>
      stored.filter(({ messages }) => messages.some(({ event }) => event === id));

    gate.leavesToRelay = false;
    const first = await rig.commit('first-aggregate');
    await rig.conclude();
    const [sample] = copiesOf(first);
    const owed = settings.promises.metadata ?? (sample && carriedBy(sample, first)) ?? {};
    if (countOf(owed) === 0) throw new LeftOut('no metadata is promised, and the relay is seen to send none');

    // Together, so that one event's metadata can end up on another.
    gate.leavesToRelay = true;
    const batch = ['one', 'other'].map((name) => events.create(`${name}-aggregate`));
    await writers.write(batch);
    await rig.drain();
    const retried = await rig.commitAndHold('retried-aggregate');
    retried.release('reject');
    await rig.drain();
    const reclaimed = await rig.commitAndHold('reclaimed-aggregate');
    await relay.kill();
    reclaimed.release('reject');
    relay.start();
    const observation = await rig.conclude(`${countOf(owed)} fields compared`);

    const cases = [
      ...[first, ...batch].map((event) => [event, 'on a first send'] as const),
      [retried.event, 'on a retry'],
      [reclaimed.event, 'after a restart'],
    ] as const;
    // One request that holds a batch has headers of its own.
    const findings = cases.flatMap(([event, when]) =>
      copiesOf(event).flatMap((copy) =>
        differences(
          copy.messages.length > 1 ? { body: owed.body } : owed,
          copy,
          event,
          when,
          settings.promises.metadata && 'changed',
        ),
      ),
    );
    demandNone(
      findings.filter(({ key }, index) => findings.findIndex((other) => other.key === key) === index),
    );
    return observation;
  },
};
