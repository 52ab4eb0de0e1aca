import type { Finding } from '../../../../reports/model';
import type { StoredMessage } from '../../../brokers/broker';
import { demandNone, Mismatch, NotRun, type Check } from '../../../harness/check';
import { MOST_ATTEMPTS, TryAgain } from '../../../harness/scope';
import type { AdapterFacts } from '../needs';
import type { TestMessage } from './messages';
import { Route } from './route';
import type { AdapterSend } from './sender';
import type { Pace, Trial } from './trial';

export interface AdapterCheck extends Check<Trial, AdapterFacts> {
  /** It runs on three Kafka nodes, which it has to itself. */
  readonly onCluster?: boolean;
}

const WARM_UP_ATTEMPTS = 10;

/** An adapter that has delivered one message, which is proven to have crossed the proxy. */
export async function warmUp(trial: Trial, pace: Pace): Promise<Route & { stored?: StoredMessage }> {
  const { topic } = await trial.destination();
  const route = new Route(trial, await trial.adapter(pace), topic);
  const send = await route.persist('the warm-up', (tries) => tries < WARM_UP_ATTEMPTS);
  await demandStored(trial, await route.settled([send]));
  trial.scope.judge();
  demandProxied(trial);
  return Object.assign(route, { stored: send.copies[0] });
}

export function demandProxied(trial: Trial): void {
  if (trial.proxy.counts.requestBytes === 0)
    throw new NotRun(
      'The adapter went around the fault proxy. It must connect to the host and port that it is given.',
    );
}

/** A time-out may be the machine's, unless it comes in every attempt. */
export function doubtTimeOut({ scope }: Trial, { message, timeOuts, error = '' }: AdapterSend): void {
  if (timeOuts > 0 && scope.attempt < MOST_ATTEMPTS)
    throw new TryAgain(`${message.label} timed out: ${error}`);
}

/** For sends that have settled on a healthy broker. */
export async function demandStored(trial: Trial, sends: readonly AdapterSend[]): Promise<void> {
  const failed = sends.filter(({ outcome }) => outcome !== 'resolved');
  const [first] = failed;
  if (!first) return trial.readBack();
  doubtTimeOut(trial, first);
  const others = failed.length > 1 ? `, as did ${failed.length - 1} more` : '';
  throw new Mismatch({
    expected: `${first.message.label} to resolve on a healthy broker`,
    observed: `it rejected${others}: ${first.error ?? ''}`,
  });
}

/** For keys and headers. The judge compares the values. */
export function objectToChanges(
  { scope }: Trial,
  sends: readonly AdapterSend[],
  compare: (message: TestMessage, record: StoredMessage) => Finding[],
): void {
  const changes = sends.flatMap(({ message, copies }) => copies.flatMap((copy) => compare(message, copy)));
  scope.object(...changes.map((finding): Finding => ({ ...finding, harm: 'changed' })));
}

/** `when` completes "it resolved …". */
export function demandUnresolved(sends: readonly AdapterSend[], when: string): void {
  const early = sends.filter(({ outcome }) => outcome === 'resolved').map(({ message }) => message.label);
  const observed = `it resolved ${when}`;
  demandNone(
    early.map((label) => ({ expected: `${label} not to resolve without an acknowledgement`, observed })),
  );
}
