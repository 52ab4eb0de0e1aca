import { demand } from '../../harness/check';
import { excerpt } from '../../support/excerpt';
import { judge } from './judges/judge';
import {
  causeIsAttached,
  judgeLog,
  logFieldsAreRight,
  noExtraWarning,
  noLeak,
  oneErrorForEachFailure,
} from './judges/logs';
import { oneReportFor, reportFieldsAreRight, reportsCarryNothingElse } from './judges/reports';
import type { TestEvent } from './scenario/events';
import { capabilities } from './scenario/needs';
import type { RelayWorker } from './scenario/relay-worker';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { BROKER_ID, MESSAGING_OFF, usingBroker, type Settings } from './scenario/settings';
import { failures, type Transcript } from './scenario/transcript';
import { awaitRetries, deliverNew } from './scripts/drain';
import { passUntil, sendNew, soon } from './scripts/passes';

const OFF = { ...MESSAGING_OFF, maxAttempts: 2 };

/** What a null reference says in JavaScript, Java, Python and Go. It may mention a broker by chance. */
const NULL_REFERENCE =
  /cannot read propert|is not a function|NullPointerException|Cannot invoke|NoneType|nil pointer/i;

/** Follows an event to DEAD with messaging off. Returns the transcript as if the sentinel's throws were sends. */
async function failWhileOff(worker: RelayWorker): Promise<Transcript> {
  const { scenario } = worker;
  const event = await worker.commit('E');
  for (const [index, status] of (['FAILED', 'DEAD'] as const).entries()) {
    await awaitRetries(scenario);
    const before = (await scenario.rows()).describe(event);
    await passUntil(worker, (rows) => rows.describe(event) !== before);
    const { length } = scenario.transcript.sends;
    demand(length === 0, 'no send with messaging off', 'a message reached the supplied broker');
    (await scenario.rows()).demand(event, 'be', status, `after attempt ${index + 1} of 2 with messaging off`);
  }
  return withSentinelSends(scenario.transcript, event);
}

function withSentinelSends(transcript: Transcript, event: TestEvent): Transcript {
  let nth = 0;
  const passes = transcript.passes.map((pass) => {
    if (pass.before.describe(event) === pass.after.describe(event)) return pass;
    const message = { topic: '', key: null, value: Buffer.alloc(0), headers: {} };
    const attempt = { event, nth: ++nth, lane: '', at: pass.startedAt, rows: pass.before, errorToken: '' };
    return { ...pass, sends: [{ ...message, ...attempt, result: 'rejected' as const }] };
  });
  return { ...transcript, passes };
}

async function demandRefusedStart(scenario: Scenario, wirings: readonly Partial<Settings>[]): Promise<void> {
  const worker = await scenario.unstartedWorker();
  const sound = worker.settings;
  for (const wiring of wirings) {
    worker.settings = { ...sound, ...wiring };
    const error = await worker.tryStart();
    const setting = JSON.stringify(wiring);
    demand(error !== undefined, `start-up to fail with ${setting}`, 'the relay started');
    const named = [wiring.selectedBroker, wiring.providedBroker, 'broker', 'sender'].some(
      (word) => word && error.toLowerCase().includes(word),
    );
    const expected = `an error that names the cause with ${setting}`;
    demand(named && !NULL_REFERENCE.test(error), expected, `"${excerpt(error)}"`);
    await worker.stop();
  }
  // A relay that never starts would pass otherwise.
  worker.settings = sound;
  await worker.start();
}

export const wiringChecks: RelayCheck[] = [
  {
    id: 'relay/disabled-never-publishes',
    level: 'required',
    rule: 'With a blank broker setting the relay starts, each attempt fails, and nothing is marked PUBLISHED.',
    remedy:
      'Bind an outbox publisher that throws when the setting is empty or only spaces, whatever broker is at hand.',
    needs: capabilities('wiring'),
    async run(scenario) {
      const worker = await scenario.worker(OFF);
      await failWhileOff(worker);
      await worker.restart({ selectedBroker: '  ' });
      await failWhileOff(worker);
      await worker.stop();
      worker.settings = { ...worker.settings, selectedBroker: '', providedBroker: BROKER_ID };
      // A blank setting also differs from the supplied broker's id, so refusing to start is right too.
      if ((await worker.tryStart()) === undefined) await failWhileOff(worker);
    },
  },
  {
    id: 'relay/disabled-is-reported',
    level: 'required',
    rule: 'With messaging off, each failed attempt is reported like any other.',
    remedy: 'Bind the same reporter whether messaging is on or off.',
    needs: capabilities('wiring', 'reports'),
    async run(scenario) {
      const transcript = await failWhileOff(await scenario.worker(OFF));
      await soon(scenario, () => transcript.reports.length >= failures(transcript).length);
      const counts = [oneReportFor('FAILED'), oneReportFor('DEAD')];
      judge({ transcript }, ...counts, reportFieldsAreRight, reportsCarryNothingElse);
    },
  },
  {
    id: 'relay/disabled-is-logged',
    level: 'required',
    rule: 'With messaging off, production still logs each failure, with its cause, dependency_name "disabled" and no payload.',
    remedy:
      'Bind the logging reporter whether messaging is on or off, and give it "disabled" for the broker id.',
    needs: capabilities('wiring', 'failure-log'),
    async run(scenario) {
      const worker = await scenario.worker({ ...OFF, reporter: 'production' });
      const transcript = await failWhileOff(worker);
      await judgeLog(worker, [oneErrorForEachFailure, logFieldsAreRight, noExtraWarning, noLeak], transcript);
      // A failure with messaging on shows where this logger puts a cause.
      await worker.restart(usingBroker(BROKER_ID));
      await sendNew(worker, 'sample', { fails: Infinity });
      await judgeLog(worker, [causeIsAttached], transcript);
    },
  },
  {
    id: 'relay/start-needs-selected-broker',
    level: 'required',
    rule: 'Start-up fails, naming the cause, when a broker is selected and none is supplied.',
    remedy: 'Validate the wiring at start-up. Do not fall back to the disabled sentinels.',
    needs: capabilities('wiring'),
    run: (scenario) =>
      demandRefusedStart(scenario, [
        { selectedBroker: BROKER_ID, providedBroker: null },
        { selectedBroker: 'kafka', providedBroker: null },
      ]),
  },
  {
    id: 'relay/start-needs-matching-broker',
    level: 'required',
    rule: "Start-up fails, naming the cause, when the setting differs from the supplied broker's id.",
    remedy: 'Compare the whole setting with brokerId at start-up.',
    needs: capabilities('wiring'),
    run: (scenario) =>
      demandRefusedStart(scenario, [
        { selectedBroker: 'kafka', providedBroker: BROKER_ID },
        { selectedBroker: 'rabbitmq', providedBroker: 'kafka' },
        { selectedBroker: BROKER_ID, providedBroker: `${BROKER_ID}-eu` },
        { selectedBroker: `${BROKER_ID}-eu`, providedBroker: BROKER_ID },
      ]),
  },
  {
    id: 'relay/any-broker-id',
    level: 'required',
    rule: 'Any supplied broker whose id matches the setting is used, and the log names it.',
    remedy: 'Take the broker and its id from what is supplied, with no list of known brokers in the wiring.',
    needs: capabilities('wiring'),
    async run(scenario) {
      const worker = await scenario.worker({ reporter: 'production' });
      for (const brokerId of ['kafka', 'pigeon']) {
        await worker.restart(usingBroker(brokerId));
        await deliverNew(worker, brokerId, { fails: 1 });
      }
      if (scenario.can('failure-log')) await judgeLog(worker, [logFieldsAreRight]);
    },
  },
];
