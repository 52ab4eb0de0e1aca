import { demand, SetupError } from '../../../harness/check';
import { tablesHolding } from '../../../harness/database/age-rows';
import type { Journey } from '../../../harness/sweep/journey';
import { isFault, isWrite } from '../../../harness/sweep/schedule';
import { short } from '../../../history/anomaly';
import { runningMs } from '../../../support/running-time';
import { eventually } from '../../../support/waiting';
import { carrying } from '../destination/gate';
import type { TestEvent } from '../rig/event-source';
import type { RelayInstance } from '../rig/relay-instance';
import type { Rig } from '../rig/rig';
import { restMsOf, type Cast } from './cast';
import type { Lore } from './track';

/** Has an event refused until `accept`. `awaitSilence` returns once the relay seems to have given it up. */
async function refuse(rig: Rig, event: TestEvent, onSend?: (from: number) => void) {
  const { gate, log, receiver } = rig.parts;
  let sends = 0;
  const stop = gate.add((offer) => {
    if (!carrying(event)(offer)) return undefined;
    sends += 1;
    onSend?.(offer.from);
    return undefined;
  });
  const lift = await receiver.refuse(new Set([event.id]));
  const ending = log.lasting('destination', 'refuses an event for good');
  let longestGapMs = 0;
  return {
    async awaitSilence(sooner = (): boolean => false): Promise<void> {
      await rig.until(() => sooner() || sends > 0);
      for (const endsAt = runningMs() + 2 * rig.recoveryMs; !sooner() && runningMs() < endsAt;) {
        const [seen, since] = [sends, runningMs()];
        // A backoff grows, and a client's own quick retries say nothing of it.
        const silenceMs = longestGapMs > 50 ? 3 * longestGapMs + restMsOf(rig) : rig.recoveryMs / 4;
        if (!(await rig.watchFor('another attempt', silenceMs, () => sooner() || sends > seen))) return;
        if (sends > seen) longestGapMs = Math.max(longestGapMs, runningMs() - since);
      }
    },
    async accept(): Promise<void> {
      stop();
      await lift();
      ending('accepts it again', 0);
    },
  };
}

/** Returns once the event has been given up, again after an early `replay` too, and would be accepted. */
async function makeDeadLetter(rig: Rig, event: TestEvent, replay?: () => Promise<void>): Promise<void> {
  const refused = await refuse(rig, event);
  await rig.parts.writers.write([event]);
  await refused.awaitSilence();
  await replay?.().then(() => refused.awaitSilence());
  await refused.accept();
}

const poisonOf = ({ parts }: Rig, aggregate: string): TestEvent =>
  parts.events.create(aggregate, { role: 'poison', padded: parts.receiver.refusesBySize });

const isKept = async ({ parts }: Rig, { marker }: TestEvent): Promise<boolean> =>
  (await tablesHolding(parts.database, marker)).length > 0;

/** Follows an event until the relay gives it up. One that keeps its dead letters must keep this one too. */
export async function giveUp(
  rig: Rig,
  journey: Journey,
  cast: Cast,
  event: TestEvent,
  lore: Lore,
): Promise<void> {
  const { log, writers } = rig.parts;
  journey.spoils = true;
  cast.follow();
  const refused = await refuse(rig, event, (from) => {
    const [, sender] = [...cast.actors].find(([{ number }]) => number === from) ?? [];
    if (sender) void journey.act(sender, () => false);
  });
  await journey.open(cast.lead, () => writers.write([event]));
  await journey.proceed((hasStruck) => refused.awaitSilence(hasStruck), cast.lead);
  await cast.second.finish();
  await refused.awaitSilence();
  journey.end();
  if (journey.strikes.length === 0) lore.keepsDeadLetters ??= await isKept(rig, event);
  else if (lore.keepsDeadLetters !== false && !(await isKept(rig, event)) && log.deliveriesOf(event) === 0) {
    if (lore.keepsDeadLetters === undefined) {
      const control = poisonOf(rig, 'control');
      // It stays refused, or a late retry could deliver and delete it before it is looked for.
      const refusal = await refuse(rig, control);
      await writers.write([control]);
      await refusal.awaitSilence();
      lore.keepsDeadLetters = await isKept(rig, control);
    }
    demand(
      !lore.keepsDeadLetters || (await rig.until(() => isKept(rig, event))),
      'an event that is given up to stay in the database, as it does with no fault',
      `no table holds ${short(event.id)}, and it was never delivered`,
      'lost',
    );
  }
  await refused.accept();
}

/** Makes a dead letter, and has the operator's command bring it back. After a fault, the operator runs it again. */
export async function replayDeadLetter(rig: Rig, journey: Journey, event: TestEvent): Promise<void> {
  const { database, log, scope, settings } = rig.parts;
  const delivered = await rig.commit(`delivered-${log.position}`);
  await rig.drain();
  const open = () => rig.parts.createOperator({ eventId: event.id });
  const hasEnded = async ({ running }: RelayInstance, sooner?: () => boolean | Promise<boolean>) =>
    !running || !!(await sooner?.());
  const run = async (command: RelayInstance, sooner?: () => boolean | Promise<boolean>): Promise<void> => {
    command.start();
    await eventually(() => hasEnded(command, sooner), settings.relay.startTimeoutMs);
  };
  const [command, rival] = [await open(), await open()];
  // Whatever becomes of the journey, the event is lost only if this does not bring it either.
  rig.cures.push(() => run(rival));
  // An operator may try before the cause is mended. Once shows that, and each time costs all the attempts.
  await makeDeadLetter(rig, event, journey.isRecording ? () => run(rival) : undefined);
  const latecomers: TestEvent[] = [];
  journey.spoils = await rig.watchFor('a retry', restMsOf(rig), () => log.deliveriesOf(event) > 0);
  const [since, copies] = [log.position, log.deliveriesOf(delivered)];
  if (!journey.spoils) {
    const actor = { role: 'operator', kill: () => command.kill(), pause: () => command.pause() };
    journey.follow(actor, command.proxies.database);
    journey.move = async ({ step }) => {
      if (isWrite(step)) {
        const latecomer = poisonOf(rig, event.aggregate);
        latecomers.push(latecomer);
        journey.spoils = true;
        return makeDeadLetter(rig, latecomer).then(() => true);
      }
      await run(rival, async () => (await database.waitingConnections()) > 0);
      await rig.watchFor('the relay to take it up', restMsOf(rig), () => log.deliveriesOf(event) > 0);
      await rig.watchFor("the relay's mark", restMsOf(rig) / 2);
      return true;
    };
    await journey.open();
    await run(command);
    await journey.proceed((hasStruck) => eventually(() => hasStruck() || !journey.isBusy, Infinity));
    await eventually(() => !rival.running, settings.relay.startTimeoutMs);
    journey.end();
    const ending = command.crashes.at(-1) ?? 'did not end';
    if (journey.strikes.length === 0 && !ending.endsWith('code 0'))
      throw new SetupError(
        `blackBox.replay ${ending}. Its log ends:\n${(await command.output.final()) || '(no output)'}`,
      );
    if (journey.victims.length > 0 || !ending.endsWith('code 0')) await run(command);
    for (const one of latecomers)
      demand(
        await rig.until(async () => log.deliveriesOf(one) > 0 || (await isKept(rig, one))),
        'a dead letter that is made during a replay to be sent or kept',
        `no table holds ${short(one.id)}, and it was never delivered`,
        'lost',
      );
  }
  await rig.drain();
  rig.cures.pop();
  await rig.watchFor('a second copy', 2 * restMsOf(rig));
  await rig.parts.receiver.catchUp();
  const expected = 'a replay to send each dead letter once, and nothing else';
  const resent = `${short(delivered.id)}, which had been delivered, arrived again`;
  demand(log.deliveriesOf(delivered) === copies, expected, resent, 'duplicated');
  const isRepeated = log.deliveriesOf(event) > 1 + journey.schedule.steps.filter(isFault).length;
  const observed = `the dead letter arrived ${log.deliveriesOf(event)} times`;
  if (isRepeated && log.stalledSince(since)) scope.doubts.push(observed);
  else demand(!isRepeated, expected, observed, 'duplicated');
}
