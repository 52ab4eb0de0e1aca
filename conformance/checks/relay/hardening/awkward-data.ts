import { AWKWARD_CONTENTS, EASILY_ALTERED } from '../../../harness/awkward-contents';
import { demand } from '../../../harness/check';
import { findPayloads } from '../../../harness/payloads';
import { excerpt } from '../../../support/excerpt';
import { judge } from '../judges/judge';
import { attemptsAreCounted, rejectedIsFailed } from '../judges/outcomes';
import { uniqueToken, type TestEvent } from '../scenario/events';
import type { RelayWorker } from '../scenario/relay-worker';
import type { RelayCheck } from '../scenario/scenario';
import type { Send } from '../scenario/transcript';
import { deliver } from '../scripts/drain';
import { deliverInOrder, withEachBatchSize } from '../scripts/in-order';
import { strand } from '../scripts/interruptions';
import { passThatSends } from '../scripts/passes';

const AWKWARD_TEXTS = {
  'a NUL': 'before \u0000 after',
  'a lone surrogate': 'before \ud83d after',
  'quotes and placeholders': `it's "quoted" \\ %s {} $1 ?`,
  'a megabyte of text': 'x'.repeat(1024 * 1024),
  // Wherever a relay cuts the text, one of these two is cut inside a character.
  'many emoji': '😀'.repeat(10_000),
  'many emoji, one further on': `.${'😀'.repeat(10_000)}`,
};

/** A payload within the payload, which can be found whatever the envelope, and compared whole. */
const INNER = `{"marker":"obx${'0'.repeat(16)}","content":[${[...AWKWARD_CONTENTS, EASILY_ALTERED].join()}]}`;

/** Both texts, from just ahead of where they part. */
function differing(one: string, other: string): string[] {
  const at = Math.max(0, one.split('').findIndex((unit, index) => unit !== other[index]) - 40);
  return [one, other].map((text) => `…${text.slice(at, at + 100).toWellFormed()}…`);
}

/** Returns the event's first send, its reclaim and its retry. */
async function sendEachWay(worker: RelayWorker, event: TestEvent): Promise<Send[]> {
  const { scenario } = worker;
  scenario.broker.fail(event, 2);
  await strand(worker, event);
  await deliver(worker, [event]);
  return scenario.sendsOf(event);
}

export const awkwardDataChecks: RelayCheck[] = [
  {
    id: 'relay/microsecond-order',
    level: 'hardening',
    rule: 'Events of one aggregate that are microseconds apart gate each other.',
    remedy:
      'Keep occurredAt to the microsecond, from the append to the gate. A count of milliseconds, or a type that holds one, is too coarse.',
    run: (scenario) =>
      withEachBatchSize(scenario, async (worker) => {
        const first = scenario.events.next('first', { micros: 101, fails: 1 });
        const second = scenario.events.next('second', { on: first, micros: 102 });
        const third = scenario.events.next('third', { on: first, micros: 340 });
        // Out of order, so that breaking a rounded tie by sequence does not pass.
        await worker.append([third, second, first]);
        await deliverInOrder(worker);
      }),
  },
  {
    id: 'relay/awkward-error-text',
    level: 'hardening',
    rule: 'A failure is recorded, counted and retried whatever its error text holds.',
    remedy: 'Cut error text to a limit, and replace NUL and lone surrogates, before storing it.',
    async run(scenario) {
      const worker = await scenario.worker({ reporter: 'production', maxAttempts: 10 });
      const lastAttempt = await scenario.worker({ reporter: 'production', maxAttempts: 1 });
      for (const each of [lastAttempt, worker]) {
        const expected = each === worker ? 'FAILED' : 'DEAD';
        for (const [name, text] of Object.entries(AWKWARD_TEXTS)) {
          const event = await each.commit('E', { fails: 1, error: text });
          const { after, error } = await passThatSends(each, event);
          const status = after.status(event);
          const threw = error === undefined ? '' : `, and the pass threw: ${excerpt(error)}`;
          const wanted = `row ${event.label} to be ${expected} after an error that holds ${name}`;
          demand(error === undefined && status !== 'IN_FLIGHT', wanted, status + threw);
        }
      }
      judge(scenario, rejectedIsFailed, attemptsAreCounted);
      await deliver(worker, scenario.events.all.slice(Object.keys(AWKWARD_TEXTS).length));
    },
  },
  {
    id: 'relay/payload-keeps-digits',
    level: 'hardening',
    rule: 'A payload reaches the broker with the same digits, keys, nulls and characters, on a retry and a reclaim too.',
    remedy:
      'Store and send the payload as the text that was given. Do not parse it into doubles or maps, or put it through a template.',
    async run(scenario) {
      const worker = await scenario.worker(scenario.leased(10));
      const event = await worker.commit('E', { members: `"inner":${INNER}` });
      const read = (text: string): string | undefined => findPayloads(text)[0]?.canonical;
      const given = read(INNER) ?? '';
      for (const { value, nth } of await sendEachWay(worker, event)) {
        const sent = read(value.toString());
        const expected = `the payload as JSON in send ${nth}`;
        demand(sent !== undefined, expected, excerpt(value.toString(), 400), 'changed');
        const [own = '', other = ''] = differing(given, sent);
        demand(sent === given, `${own} in send ${nth}`, other, 'changed');
      }
    },
  },
  {
    id: 'relay/large-payload',
    level: 'hardening',
    rule: 'A payload of 900 KB reaches the broker whole, or append refuses it.',
    remedy: 'Store the payload in a column with no length limit, and never cut it.',
    async run(scenario) {
      const text = 'word '.repeat(180_000) + uniqueToken('end');
      const event = scenario.events.next('large', { members: `"description":"${text}"` });
      const worker = await scenario.worker(scenario.leased(10));
      if ((await worker.tryAppend([event])) !== undefined) {
        await worker.append([scenario.events.next('small')]);
        return { summary: 'append refused it, and took a small one' };
      }
      for (const { value, nth } of await sendEachWay(worker, event)) {
        const observed = `${value.length} bytes without all of it`;
        demand(value.includes(text), `the whole payload in send ${nth}`, observed, 'changed');
      }
      return judge(scenario);
    },
  },
];
