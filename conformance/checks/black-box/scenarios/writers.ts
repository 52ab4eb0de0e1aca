import { times } from '../../../support/times';
import { resolvesWithin } from '../../../support/waiting';
import { carrying } from '../destination/gate';
import type { Rig } from '../rig/rig';
import { AppendFailed } from '../writers/writers';
import { relayApart, sharedAggregates, appendDriver, type BlackBoxCheck } from './check';
import { startWithWriters } from './steps';

/** While the writer's own send is open for a moment, the relay gets to look at the same row. */
async function raceTheRelay(rig: Rig, transactionMs: number): Promise<void> {
  const { events, gate, settings, writers } = rig.parts;
  const event = events.create('contested');
  const hold = gate.hold(carrying(event), { harmless: true });
  const transaction = await writers.begin([event]);
  await rig.watchFor("the writer's head start to run out before its commit", transactionMs);
  await transaction.end('commit');
  await rig.until(() => hold.sends.length > 0);
  await rig.watchFor('a second sender', Math.max(500, 1.5 * settings.relay.pollIntervalMs + 100));
  hold.release();
  await rig.conclude();
}

export const writerSends: BlackBoxCheck = {
  id: 'black-box/writer-sends',
  level: 'hardening',
  rule: 'A writer that also sends does so only after its commit, never beside the relay, and loses nothing when that send fails or it dies in it.',
  remedy:
    "Store every event in the caller's transaction, claim it and send after the commit, and mark only what was acknowledged.",
  needs: [relayApart, appendDriver],
  async run(rig) {
    const { events, gate, pace, settings, writers } = rig.parts;
    await startWithWriters(rig);
    await writers.write([events.create('doomed')], 'rollback');
    await raceTheRelay(rig, 0);
    for (const ending of ['accept', 'reject', 'drop', 'lose-ack', 'kill', 'time-out'] as const) {
      if (ending === 'time-out' && settings.destination.kind !== 'http') continue;
      const event = events.create(ending);
      const hold = rig.hold((send) => send.from < 0 && carrying(event)(send), {
        ...(!gate.writersSend && { leftOutSince: 'the writer sends nothing itself' }),
      });
      await writers.write([event]);
      if (!(await rig.until(() => hold.fault.struck, 4 * rig.glanceMs))) await rig.conclude();
      hold.fault.confirm();
      await rig.commit(ending);
      // The fallback would make up for a writer that takes its time-out for success.
      const fallback = gate.hold((send) => ending === 'time-out' && send.from > 0 && carrying(event)(send));
      await rig.watchFor('an overtaking, or a mark ahead of the answer');
      const sender = [...writers.all].find(({ number }) => number === hold.sends[0]?.from);
      if (ending === 'kill' && sender) await writers.kill(sender);
      if (ending === 'time-out')
        await rig.watchFor(
          "the writer's time-out",
          rig.recoveryMs / 2,
          () => hold.sends[0]?.abandoned === true,
        );
      hold.release(ending === 'kill' || ending === 'time-out' ? 'reject' : ending);
      fallback.release('reject');
      await rig.drain();
    }
    await rig.conclude();
    await raceTheRelay(rig, (await pace.promptMs(rig)) / 2);
    return rig.conclude();
  },
};

/** The session judges each failed append, and tells an invitation to retry from any other error. */
const tolerated = (error: unknown): void => {
  if (!(error instanceof AppendFailed)) throw error;
};

/** The second append begins while the first is uncommitted, and so cannot see it. */
async function overlap(rig: Rig, aggregate: string): Promise<void> {
  const { events, writers } = rig.parts;
  const first = await writers.begin([events.create(aggregate)]);
  const second = writers.begin([events.create(aggregate)]);
  // It may rightly wait for the first.
  await resolvesWithin(rig.glanceMs, second.catch(tolerated));
  await Promise.all(
    [first.end('commit'), second.then((open) => open.end('commit'))].map((end) => end.catch(tolerated)),
  );
}

/** The first to append commits while the second's event is being sent, and so must escape that event's mark. */
async function commitDuringSend(rig: Rig): Promise<void> {
  const { events, gate, writers } = rig.parts;
  const [first, second] = [await writers.begin([events.create('a')]), events.create('a')];
  const hold = gate.hold(carrying(second));
  const written = writers.write([second]).catch(tolerated);
  await rig.watchFor('a send past an open transaction', 2 * rig.glanceMs, () => hold.sends.length > 0);
  const committed = first.end('commit').catch(tolerated);
  await resolvesWithin(rig.glanceMs, committed).finally(hold.release);
  await Promise.all([written, committed]);
}

const CROWD = 4;

export const writersMeet: BlackBoxCheck = {
  id: 'black-box/writers-meet',
  level: 'hardening',
  rule: 'Of concurrent appends to one aggregate, new or not, each commits or fails with an error that invites a retry.',
  remedy:
    "Do not look for an aggregate's row or next number and then insert it. Use ON CONFLICT, a lock or a sequence. Mark only the rows that were sent.",
  needs: [sharedAggregates],
  async run(rig) {
    const { writers } = rig.parts;
    await startWithWriters(rig);
    await writers.prepare(CROWD);
    await overlap(rig, 'a');
    await overlap(rig, 'a');
    await commitDuringSend(rig);
    for (let round = 0; round < 3; round++)
      await Promise.all(times(CROWD, () => rig.commit(`new-${round}`).catch(tolerated)));
    return rig.conclude();
  },
};
