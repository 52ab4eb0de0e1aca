import { setTimeout as sleep } from 'node:timers/promises';
import type { Finding } from '../../../../reports/model';
import type { StoredMessage } from '../../../brokers/broker';
import { demand, demandNone, Mismatch, NotRun, type Check } from '../../../harness/check';
import type { ArmedFault } from '../../../harness/fault-ledger';
import { TryAgain } from '../../../harness/scope';
import { runningMs } from '../../../support/running-time';
import { eventually, resolvesWithin } from '../../../support/waiting';
import type { AdapterFacts } from '../needs';
import { testMessage, type MessageParts, type TestMessage } from './messages';
import type { AdapterSend, Sender } from './sender';
import type { Pace, Trial } from './trial';

export interface AdapterCheck extends Check<Trial, AdapterFacts> {
  /** It runs on three Kafka nodes, which it has to itself. */
  readonly onCluster?: boolean;
}

export interface Warm {
  readonly adapter: Sender;
  readonly topic: string;
}

export const RETRY_PAUSE_MS = 200;
const WARM_UP_ATTEMPTS = 10;
const SLOW_ATTEMPTS = 3;
/** Clients commonly wait a few seconds before they reconnect. */
const RECOVERY_TIMEOUTS = 20;

/** Sends new messages, as a relay would, until one resolves or hangs, or `goOn` says to stop. Returns the last. */
export async function sendUntilResolved(
  { adapter, topic }: Warm,
  label: string,
  goOn: (attempts: number) => boolean,
  parts?: MessageParts,
): Promise<AdapterSend> {
  for (let attempt = 1; ; attempt++) {
    const send = adapter.begin(testMessage(attempt > 1 ? `${label} (try ${attempt})` : label, topic, parts));
    if ((await send.ended) !== 'rejected' || !goOn(attempt)) return send;
    await sleep(RETRY_PAUSE_MS);
  }
}

/** An adapter that has delivered one message, which is proven to have crossed the proxy. */
export async function warmUp(trial: Trial, pace: Pace): Promise<Warm & { readonly stored?: StoredMessage }> {
  const { topic } = await trial.destination();
  const warm = { adapter: await trial.adapter(pace), topic };
  const send = await sendUntilResolved(warm, 'the warm-up', (attempts) => attempts < WARM_UP_ATTEMPTS);
  await demandStored(trial, [await warm.adapter.settled(send)]);
  trial.scope.judge();
  demandProxied(trial);
  return { ...warm, stored: send.copies[0] };
}

export function demandProxied(trial: Trial): void {
  if (trial.proxy.counts.requestBytes === 0)
    throw new NotRun(
      'The adapter went around the fault proxy. It must connect to the host and port that it is given.',
    );
}

/** Between faults, so that the next one meets an adapter that is sending. It judges nothing. */
export function regain(trial: Trial, warm: Warm, label: string, parts?: MessageParts): Promise<AdapterSend> {
  const deadline = runningMs() + RECOVERY_TIMEOUTS * trial.venue.timeoutMs;
  return sendUntilResolved(warm, label, () => runningMs() < deadline, parts);
}

/** After a fault: the first send that resolves, or the last that was tried. One that hangs fails the check. */
export async function sendAgain(
  trial: Trial,
  warm: Warm,
  label: string,
  parts?: MessageParts,
): Promise<AdapterSend> {
  return warm.adapter.settled(await regain(trial, warm, label, parts));
}

export async function demandRecovery(
  trial: Trial,
  warm: Warm,
  after: string,
  parts?: MessageParts,
): Promise<void> {
  const send = await sendAgain(trial, warm, `the send after ${after}`, parts);
  demand(
    send.outcome === 'resolved',
    `sends to work again after ${after}`,
    `they still reject: ${send.error ?? ''}`,
    'stalled',
  );
  await trial.readBack();
}

/** For a step that needs a refusal, and does not judge it. */
export async function refusedMessage(trial: Trial, label: string): Promise<TestMessage> {
  return testMessage(label, (await trial.destination('refusing')).topic, { key: null });
}

/** A time-out may be the machine's, unless it comes in every attempt. */
export function doubtTimeOut({ scope }: Trial, { message, timeOuts, error = '' }: AdapterSend): void {
  if (timeOuts > 0 && scope.attempt < SLOW_ATTEMPTS)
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
  demandNone(
    sends
      .filter(({ outcome }) => outcome === 'resolved')
      .map(({ message }) => ({
        expected: `${message.label} not to resolve without an acknowledgement`,
        observed: `it resolved ${when}`,
      })),
  );
}

/** Waits until the fault has caught traffic, or a send has ended without it. */
export async function untilCaught(
  adapter: Sender,
  fault: ArmedFault,
  sends: readonly AdapterSend[],
): Promise<void> {
  await eventually(() => {
    if (adapter.process.worker.fault) throw adapter.process.worker.fault;
    return fault.struck || sends.every(({ outcome }) => outcome !== 'pending');
  }, adapter.limitMs);
}

/** Whether a start ends in time, counted from when it first meets the proxy: what it does before is its own affair. */
export async function startsInTime(
  adapter: Sender,
  starting: Promise<unknown>,
  hasConnected: () => boolean,
): Promise<boolean> {
  await eventually(async () => hasConnected() || resolvesWithin(0, starting), Infinity);
  return adapter.inTime(starting);
}

export async function closeCleanly(adapter: Sender): Promise<void> {
  const { outcome, error } = await adapter.close();
  const observed =
    error === undefined ? `it was still pending after ${adapter.limitMs} ms` : `it rejected: ${error}`;
  demand(outcome === 'resolved', 'close to resolve', observed);
}
