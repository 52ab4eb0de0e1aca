import { demand } from '../../harness/check';
import { excerpt } from '../../support/excerpt';
import { countedRecords, isAbout, type LogRecord } from './judges/log-records';
import { judgeLog, noLeak } from './judges/logs';
import type { TestEvent } from './scenario/events';
import { capabilities } from './scenario/needs';
import { failedWith, type RelayWorker } from './scenario/relay-worker';
import type { RelayCheck } from './scenario/scenario';
import { reject } from './scenario/scripted-broker';
import { MESSAGING_OFF } from './scenario/settings';
import type { Send } from './scenario/transcript';
import { soon } from './scripts/passes';

async function publish(worker: RelayWorker, message: TestEvent, when: string): Promise<void> {
  const error = await worker.publishFailOpen(message.correlationId, message.payload);
  demand(error === undefined, `the fail-open publisher to return ${when}`, failedWith(error));
  const holdsIt = ({ value, result }: Send): boolean => value.includes(message.marker) && result !== 'open';
  const sent = await soon(worker.scenario, () => worker.scenario.transcript.sends.some(holdsIt));
  demand(sent, 'the fail-open publisher to send its payload to the active broker', 'no send held it');
}

async function loudRecords(worker: RelayWorker): Promise<LogRecord[]> {
  const records = countedRecords(await worker.logLines(), worker.scenario.events.all);
  return records.filter(({ severity }) => severity !== 'quiet');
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
      await publish(worker, scenario.events.next('message'), 'after a send that works');
      const [loud] = await loudRecords(worker);
      const { length } = scenario.transcript.sends;
      demand(length === 1, 'one send', `${length} sends`);
      demand(!loud, 'no warning after a send that works', excerpt(loud?.text ?? '', 300));
      await judgeLog(worker, [noLeak]);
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
        await publish(worker, message, 'although its send threw');
        await soon(scenario, async () => (await loudRecords(worker)).length > index);
        const records = (await loudRecords(worker)).slice(index);
        const warns = records.every((record) => record.severity === 'warn' && isAbout(record, message));
        const expected = `one WARN record with correlation id ${message.correlationId}`;
        const seen = records.map(({ severity, text }) => `${severity.toUpperCase()} ${excerpt(text)}`);
        demand(records.length === 1 && warns, expected, seen.join('; ') || 'no record above INFO holds it');
      }
      await judgeLog(worker, [noLeak]);
    },
  },
  {
    id: 'relay/disabled-fail-open-throws',
    level: 'required',
    rule: 'With messaging off, the general publisher is a sentinel too, and throws when called.',
    remedy: 'Bind a disabled publisher of its own. Do not wrap a disabled broker in the fail-open publisher.',
    needs: capabilities('wiring', 'fail-open'),
    async run(scenario) {
      const worker = await scenario.worker({ ...MESSAGING_OFF, reporter: 'production' });
      const { correlationId, payload } = scenario.events.next('message');
      const error = await worker.publishFailOpen(correlationId, payload);
      demand(error !== undefined, 'the general publisher to throw with messaging off', 'it returned');
      await judgeLog(worker, [noLeak]);
    },
  },
];
