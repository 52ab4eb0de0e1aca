import { demand } from '../../harness/check';
import { capabilities } from './scenario/needs';
import { excerpt } from '../../support/excerpt';
import { reject } from './scenario/scripted-broker';
import type { TestEvent } from './scenario/events';
import { failedWith, type RelayWorker } from './scenario/relay-worker';
import type { RelayCheck, Scenario } from './scenario/scenario';
import { demandFew } from './judges/judge';
import { countedRecords, isAbout, type LogRecord } from './judges/log-records';
import { noLeak } from './judges/logs';
import { soon } from './scripts/passes';

async function publish(
  scenario: Scenario,
  worker: RelayWorker,
  message: TestEvent,
  when: string,
): Promise<void> {
  const error = await worker.publishFailOpen(message.correlationId, message.payload);
  demand(error === undefined, `the fail-open publisher to return ${when}`, failedWith(error));
  const sent = await soon(scenario, () =>
    scenario.transcript.sends.some(
      ({ value, result }) => value.includes(message.marker) && result !== 'open',
    ),
  );
  demand(sent, 'the fail-open publisher to send its payload to the active broker', 'no send held it');
}

async function loudRecords(scenario: Scenario, worker: RelayWorker): Promise<LogRecord[]> {
  return countedRecords(await worker.logLines(), scenario.events.all).filter(
    ({ severity }) => severity !== 'quiet',
  );
}

export const failOpenChecks: RelayCheck[] = [
  {
    id: 'relay/fail-open-sends',
    level: 'required',
    rule: 'The general publisher sends once through the active broker, and warns of nothing when that works.',
    remedy: 'Put both publishers on the one active broker.',
    needs: capabilities('fail-open'),
    async run(scenario) {
      const worker = await scenario.worker({ reporter: 'production' });
      await publish(scenario, worker, scenario.events.next('message'), 'after a send that works');
      const [loud] = await loudRecords(scenario, worker);
      const { length } = scenario.transcript.sends;
      demand(length === 1, 'one send', `${length} sends`);
      demand(!loud, 'no warning after a send that works', excerpt(loud?.text ?? '', 300));
      demandFew(noLeak(scenario.transcript, await worker.logLines()));
    },
  },
  {
    id: 'relay/fail-open-warns-and-returns',
    level: 'required',
    rule: 'When its send throws, the general publisher logs one WARN with the correlation id and no payload, and returns.',
    remedy:
      'Catch the error, log one WARN with the correlation id, and leave the failure reporter out of it.',
    needs: capabilities('fail-open'),
    async run(scenario) {
      const worker = await scenario.worker({ reporter: 'production' });
      scenario.broker.otherwise(reject);
      for (const [index, message] of scenario.events.several('message', 2).entries()) {
        await publish(scenario, worker, message, 'although its send threw');
        await soon(scenario, async () => (await loudRecords(scenario, worker)).length > index);
        const records = (await loudRecords(scenario, worker)).slice(index);
        demand(
          records.length === 1 &&
            records.every((record) => record.severity === 'warn' && isAbout(record, message)),
          `one WARN record with correlation id ${message.correlationId}`,
          records.map(({ severity, text }) => `${severity.toUpperCase()} ${excerpt(text)}`).join('; ') ||
            'no record above INFO holds it',
        );
      }
      demandFew(noLeak(scenario.transcript, await worker.logLines()));
    },
  },
  {
    id: 'relay/disabled-fail-open-throws',
    level: 'required',
    rule: 'With messaging off, the general publisher is a sentinel too, and throws when called.',
    remedy: 'Bind a disabled publisher of its own. Do not wrap a disabled broker in the fail-open publisher.',
    needs: capabilities('wiring', 'fail-open'),
    async run(scenario) {
      const worker = await scenario.worker({
        selectedBroker: '',
        providedBroker: null,
        reporter: 'production',
      });
      const { correlationId, payload } = scenario.events.next('message');
      const error = await worker.publishFailOpen(correlationId, payload);
      demand(error !== undefined, 'the general publisher to throw with messaging off', 'it returned');
      demandFew(noLeak(scenario.transcript, await worker.logLines()));
    },
  },
];
