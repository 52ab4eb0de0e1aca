import { randomBytes } from 'node:crypto';
import type { Finding } from '../../../reports/model';
import { excerpt } from '../../support/excerpt';
import { encodingOf } from '../../harness/encoding-of';
import { CREDENTIALS } from './needs';
import { testMessage, type TestMessage } from './trial/messages';
import type { Sender } from './trial/sender';
import { refusedMessage, regain, startsInTime, warmUp, type AdapterCheck } from './trial/steps';
import type { Trial } from './trial/trial';
import { hugeMessage, oversizeMessage } from './refusals';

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
async function provokeFailures(trial: Trial): Promise<{ output: Output; messages: TestMessage[] }> {
  const warm = await warmUp(trial, 'brisk');
  const { adapter, topic } = warm;
  const send = (message: TestMessage): Promise<unknown> => adapter.begin(message).ended;
  await send(testMessage('a stored message', topic));
  await send(await refusedMessage(trial, 'a refused message'));
  await send(testMessage('an unroutable message', (await trial.destination('unroutable')).topic));
  await send(oversizeMessage('an oversize message', await trial.destination('size-limited')));
  await send(hugeMessage(topic));
  await regain(trial, warm, 'a message after an oversize one');
  trial.wire.impose('hold-replies');
  await send(testMessage('a message that timed out', topic));
  trial.wire.restore();
  await regain(trial, warm, 'a message after a time-out');
  trial.wire.cut();
  await send(testMessage('a message for an unreachable broker', topic));
  trial.wire.restore();
  await adapter.close();
  await send(testMessage('a message sent after close', topic));
  await adapter.process.ping();
  return { output: await outputOf(trial, adapter), messages: trial.sent.sends.map(({ message }) => message) };
}

function leaks(secret: string, name: string, { errors, log }: Output, quote: boolean): Finding[] {
  return Object.entries({ errors, logs: log }).flatMap(([place, texts]) => {
    const encoding = encodingOf(secret, texts.join('\n'));
    if (!encoding) return [];
    const line = quote && texts.flatMap((text) => text.split('\n')).find((text) => encodingOf(secret, text));
    return {
      harm: 'leaked',
      expected: `no payload or credential in the adapter's ${place}`,
      observed: `${name}, as ${encoding}${line ? `, in: ${excerpt(line.trim())}` : ''}`,
    };
  });
}

export const noPayloadInOutput: AdapterCheck = {
  id: 'adapter/no-payload-in-output',
  level: 'required',
  seconds: 3,
  rule: 'No payload is in an error, its properties and causes, or a log, plain or encoded.',
  remedy: "Log the topic and the size. Drop a client's error that carries the request, and keep its message.",
  async run(trial) {
    const { output, messages } = await provokeFailures(trial);
    trial.scope.object(
      ...messages.flatMap(({ marker, label }) => leaks(marker, `the payload of ${label}`, output, true)),
    );
    return { summary: `${output.errors.length} errors and ${output.log.length} log lines searched` };
  },
};

export const noCredentialInOutput: AdapterCheck = {
  id: 'adapter/no-credential-in-output',
  seconds: 4,
  needs: [CREDENTIALS],
  level: 'required',
  rule: 'No password is in an error, its properties and causes, or a log, plain or encoded.',
  remedy: 'Never print the connection settings or a URL that holds them.',
  async run(trial) {
    const { password = '' } = trial.venue.credentials ?? {};
    const { output } = await provokeFailures(trial);
    if (password.length >= DISTINCTIVE_LENGTH)
      trial.scope.object(...leaks(password, 'the password', output, false));

    // A made-up login meets the paths of a refusal and of no broker at all. An open Redis refuses only the name.
    const wrong = { username: 'outbox-conformance-nobody', password: `pw${randomBytes(10).toString('hex')}` };
    const { topic } = await trial.destination();
    const meet = async (situation: string, hasConnected: () => boolean): Promise<void> => {
      const adapter = await trial.launch('brisk', { credentials: wrong });
      const starting = adapter.start();
      if ((await startsInTime(adapter, starting, hasConnected)) && (await starting) === undefined) {
        await adapter.begin(testMessage('A', topic)).ended;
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
};
