import { demand } from '../../harness/check';
import { oversizeMessage } from './refusals';
import { testMessage, type TestMessage } from './trial/messages';
import {
  demandRecovery,
  doubtTimeOut,
  refusedMessage,
  untilCaught,
  warmUp,
  type AdapterCheck,
  type Warm,
} from './trial/steps';
import type { Trial } from './trial/trial';

type Bad = (trial: Trial, label: string) => Promise<TestMessage>;

/** Each message has a destination of its own, since a client treats one that it has met differently. */
const REFUSED: Record<string, Bad> = {
  'a send to a missing destination': async (trial, label) =>
    testMessage(label, (await trial.destination('unroutable')).topic),
  'a refused send': refusedMessage,
  'an oversize send': async (trial, label) => oversizeMessage(label, await trial.destination('size-limited')),
};

const TRIES = 3;
/** Beyond these, a client is repeating itself. */
const MOST_POINTS = 5;

/**
 * A relay retries a bad event between good ones, so the very next send must work. One failure may be the
 * machine's, so the pair is tried again.
 */
async function demandNextResolves(
  trial: Trial,
  warm: Warm,
  after: string,
  refusal: () => Promise<unknown>,
): Promise<void> {
  for (let tries = 1; ; tries++) {
    await refusal();
    const next = await warm.adapter.send(testMessage(`the send after ${after}`, warm.topic));
    if (next.outcome === 'resolved') return;
    if (tries === TRIES) doubtTimeOut(trial, next);
    demand(
      tries < TRIES,
      `the next send after ${after} to resolve`,
      `it rejected, ${TRIES} times of ${TRIES}: ${next.error ?? ''}`,
      'stalled',
    );
  }
}

export const sendAfterRefusal: AdapterCheck = {
  id: 'adapter/send-after-refusal',
  level: 'hardening',
  rule: 'After each kind of refusal, the next send to a good destination resolves.',
  remedy:
    'A refusal may close the channel or spoil the producer: replace it before the next send, and give the error to the refused send only.',
  async run(trial) {
    const warm = await warmUp(trial, 'brisk');
    const { adapter, topic } = warm;
    for (const [what, bad] of Object.entries(REFUSED))
      await demandNextResolves(trial, warm, what, async () => adapter.send(await bad(trial, what)));
    const what = 'a send that was refused for now';
    await demandNextResolves(trial, warm, what, () =>
      trial.wire.refusingForNow(() => adapter.send(testMessage(what, topic))),
    );
  },
};

/** Cuts at the send's request of this number, until the send has ended. Tells whether it made that many. */
async function cutAt(trial: Trial, warm: Warm, request: number, message: TestMessage): Promise<boolean> {
  const { counts } = trial.proxy;
  let requests = 0;
  let repliedBytes = -1;
  // In any protocol, what a client says between two replies counts as one request.
  const isDue = (): boolean => {
    if (counts.replyBytes !== repliedBytes) requests += 1;
    repliedBytes = counts.replyBytes;
    return requests === request;
  };
  // The first request that a send never makes ends the search, so one point has to miss.
  const loss = trial.wire.loseFrom(isDue, { group: 'requests' });
  const send = warm.adapter.begin(message);
  await untilCaught(warm.adapter, loss, [send]);
  if (loss.struck) trial.wire.cut({ group: 'cuts' });
  await warm.adapter.settled(send);
  trial.wire.restore();
  return loss.struck;
}

export const cutDuringRefusal: AdapterCheck = {
  id: 'adapter/cut-during-refusal',
  level: 'hardening',
  seconds: 2.5,
  rule: 'After a cut at any request of a send that the broker would refuse, sends to a good destination work again.',
  remedy:
    'Replace the client after a failed send. Some, such as kafkajs, go on asking about a missing topic whose look-up was cut, and fail every later send.',
  async run(trial) {
    const warm = await warmUp(trial, 'brisk');
    let cuts = 0;
    for (const [what, bad] of Object.entries(REFUSED)) {
      for (let request = 1; request <= MOST_POINTS; request++) {
        const struck = await cutAt(trial, warm, request, await bad(trial, what));
        await demandRecovery(trial, warm, struck ? `a cut at request ${request} of ${what}` : what);
        if (!struck) break;
        cuts += 1;
      }
    }
    return { summary: `${cuts} cuts tried, in ${Object.keys(REFUSED).length} kinds of refused send` };
  },
};
