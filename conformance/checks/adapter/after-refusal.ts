import type { Refusal } from '../../brokers/broker';
import { demand } from '../../harness/check';
import type { MessageParts } from './trial/messages';
import type { Route } from './trial/route';
import { doubtTimeOut, warmUp, type AdapterCheck } from './trial/steps';
import type { Trial } from './trial/trial';

const refusalsOf = (trial: Trial): [string, Refusal][] =>
  Object.entries({
    'a send to a missing destination': { kind: 'unroutable' },
    'a refused send': { kind: 'refusing' },
    'an oversize send': { kind: 'size-limited' },
    ...trial.venue.broker.refusals,
  });

/** Each message has a destination of its own, since a client treats one that it has met differently. */
const provoking = async (trial: Trial, { kind, ...parts }: Refusal): Promise<MessageParts> => ({
  ...(await trial.refused(kind)),
  ...parts,
});

const TRIES = 3;
/** A new connection may take ten replies, which must fit well into one time-out. */
const distanceMs = (timeoutMs: number): number => Math.min(40, timeoutMs / 25);
/** Beyond these, a client is repeating itself. */
const MOST_POINTS = 5;

/**
 * A relay retries a bad event between good ones, so the very next send must work. One failure may be the
 * machine's, so the pair is tried again.
 */
async function demandNextResolves(
  trial: Trial,
  route: Route,
  after: string,
  refusal: () => Promise<unknown>,
): Promise<void> {
  for (let tries = 1; ; tries++) {
    await refusal();
    const next = await route.send(`the send after ${after}`);
    if (next.outcome === 'resolved') return;
    if (tries === TRIES) doubtTimeOut(trial, next);
    const observed = `it rejected, ${TRIES} times of ${TRIES}: ${next.error ?? ''}`;
    demand(tries < TRIES, `the next send after ${after} to resolve`, observed, 'stalled');
  }
}

/** Cuts at the send's request of this number, until the send has ended. Tells whether it made that many. */
async function cutAt(trial: Trial, route: Route, request: number, what: string, parts: MessageParts) {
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
  const send = route.begin(what, parts);
  await route.untilCaught(loss, [send]);
  if (loss.struck) trial.wire.cut({ group: 'cuts' });
  await route.settled([send]);
  trial.wire.restore();
  return loss.struck;
}

export const afterRefusalChecks: AdapterCheck[] = [
  {
    id: 'adapter/send-after-refusal',
    level: 'hardening',
    seconds: 3,
    rule: 'After each kind of refusal, the next send to a good destination resolves.',
    remedy:
      'A refusal may close the channel or spoil the producer: have the next send wait for a new one, and give the error to the refused send only.',
    async run(trial) {
      // On loopback, a repair that the next send does not wait for is over before that send comes.
      trial.wire.addDistance(distanceMs(trial.venue.timeoutMs));
      const route = await warmUp(trial, 'brisk');
      for (const [what, refusal] of refusalsOf(trial))
        await demandNextResolves(trial, route, what, async () =>
          route.send(what, await provoking(trial, refusal)),
        );
      const what = 'a send that was refused for now';
      await demandNextResolves(trial, route, what, () =>
        trial.wire.refusingForNow(() => [route.begin(what)]).then(({ sends }) => route.settled(sends)),
      );
    },
  },
  {
    id: 'adapter/cut-during-refusal',
    level: 'hardening',
    seconds: 2.5,
    rule: 'After a cut at any request of a send that the broker would refuse, sends to a good destination work again.',
    remedy:
      'Replace the client after a failed send. Some, such as kafkajs, go on asking about a missing topic whose look-up was cut, and fail every later send.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      let cuts = 0;
      for (const [what, refusal] of refusalsOf(trial)) {
        for (let request = 1; request <= MOST_POINTS; request++) {
          const struck = await cutAt(trial, route, request, what, await provoking(trial, refusal));
          await route.demandRecovery(struck ? `a cut at request ${request} of ${what}` : what);
          if (!struck) break;
          cuts += 1;
        }
      }
      return { summary: `${cuts} cuts tried, in ${refusalsOf(trial).length} kinds of refused send` };
    },
  },
];
