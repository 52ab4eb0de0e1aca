import { randomBytes } from 'node:crypto';
import type { Finding } from '../../../reports/model';
import { excerpt } from '../../support/excerpt';
import { encodingOf } from '../../harness/encoding-of';
import { fixForLeak } from '../../harness/known-leaks';
import { CREDENTIALS } from './needs';
import { huge, type MessageParts } from './trial/messages';
import { Route } from './trial/route';
import type { Sender } from './trial/sender';
import { warmUp, type AdapterCheck } from './trial/steps';
import type { Trial } from './trial/trial';

/** A shorter password, such as `guest`, could be in a log by chance. */
const DISTINCTIVE_LENGTH = 12;
const EXIT_GRACE_MS = 2_000;

interface Output {
  readonly errors: readonly string[];
  readonly log: readonly string[];
}

/** Ends the process, since only then has a buffered logger written everything. */
async function outputOf(trial: Trial, adapter: Sender): Promise<Output> {
  await trial.retire(adapter, EXIT_GRACE_MS);
  return { errors: adapter.errors, log: adapter.process.worker.log.lines.map(({ text }) => text) };
}

/** Takes an adapter through a success and each kind of failure, whatever it makes of them. */
async function provokeFailures(trial: Trial): Promise<Output> {
  const route = await warmUp(trial, 'brisk');
  const send = (label: string, parts?: MessageParts): Promise<unknown> => route.begin(label, parts).ended;
  await send('a stored message');
  await send('a refused message', await trial.refused());
  await send('an unroutable message', await trial.refused('unroutable'));
  await send('an oversize message', await trial.refused('size-limited'));
  await send('a message of several megabytes', huge());
  await route.regain('a message after an oversize one');
  trial.wire.impose('hold-replies');
  await send('a message that timed out');
  trial.wire.restore();
  await route.regain('a message after a time-out');
  trial.wire.cut();
  await send('a message for an unreachable broker');
  trial.wire.restore();
  await route.adapter.close();
  await send('a message sent after close');
  await route.adapter.process.ping();
  return outputOf(trial, route.adapter);
}

function leaks(secret: string, name: string, { errors, log }: Output, quote: boolean): Finding[] {
  return Object.entries({ errors, logs: log }).flatMap(([place, texts]) => {
    const encoding = encodingOf(secret, texts.join('\n'));
    if (!encoding) return [];
    const lines = texts.flatMap((text) => text.split('\n')).filter((text) => encodingOf(secret, text));
    const line = quote && lines[0];
    return {
      harm: 'leaked',
      expected: `no payload or credential in the adapter's ${place}`,
      observed: `${name}, as ${encoding}${line ? `, in: ${excerpt(line.trim())}` : ''}`,
      fix: fixForLeak(lines),
    };
  });
}

export const secrecyChecks: AdapterCheck[] = [
  {
    id: 'adapter/no-payload-in-output',
    level: 'required',
    seconds: 3,
    rule: 'No payload is in an error, its properties and causes, or a log, plain or encoded.',
    remedy:
      "Log the topic and the size. Drop a client's error that carries the request, and keep its message.",
    async run(trial) {
      const output = await provokeFailures(trial);
      for (const { message } of trial.sent.sends)
        trial.scope.object(...leaks(message.marker, `the payload of ${message.label}`, output, true));
      return { summary: `${output.errors.length} errors and ${output.log.length} log lines searched` };
    },
  },
  {
    id: 'adapter/no-credential-in-output',
    seconds: 4,
    needs: [CREDENTIALS],
    level: 'required',
    rule: 'No password is in an error, its properties and causes, or a log, plain or encoded.',
    remedy: 'Never print the connection settings or a URL that holds them.',
    async run(trial) {
      const { password = '' } = trial.venue.credentials ?? {};
      const output = await provokeFailures(trial);
      if (password.length >= DISTINCTIVE_LENGTH)
        trial.scope.object(...leaks(password, 'the password', output, false));

      // A made-up login meets the paths of a refusal and of no broker at all. An open Redis refuses only the name.
      const madeUp = `pw${randomBytes(10).toString('hex')}`;
      const wrong = { username: 'outbox-conformance-nobody', password: madeUp };
      const { topic } = await trial.destination();
      const meet = async (situation: string, hasConnected: () => boolean): Promise<void> => {
        const adapter = await trial.launch('brisk', { credentials: wrong });
        const starting = adapter.start();
        if ((await adapter.startsInTime(starting, hasConnected)) && (await starting) === undefined) {
          await new Route(trial, adapter, topic).begin('A').ended;
          await adapter.close();
          await adapter.process.ping();
        }
        trial.scope.object(...leaks(wrong.password, situation, await outputOf(trial, adapter), true));
      };
      const { connections } = trial.proxy.counts;
      trial.wire.refuseLogins();
      await meet('a wrong password', () => trial.proxy.counts.connections > connections);
      const cut = trial.wire.cut();
      const severed = cut.strikes;
      await meet('the password for an unreachable broker', () => cut.strikes > severed);
    },
  },
];
