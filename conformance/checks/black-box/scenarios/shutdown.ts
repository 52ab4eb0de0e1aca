import { demand } from '../../../harness/check';
import type { BlackBoxCheck } from './check';

/** 130 and 143 are how a JVM or a shell reports an orderly end by SIGINT or SIGTERM. */
const ORDERLY_END = /code (0|130|143)$|SIGTERM|SIGINT/;
const SHUTDOWN_UNDER_WAY_MS = 500;

export const gracefulShutdown: BlackBoxCheck = {
  id: 'black-box/graceful-shutdown',
  level: 'hardening',
  rule: 'A relay that is asked to stop during a send finishes it, exits cleanly, and does not send it again.',
  remedy:
    'On the stop signal, stop claiming, wait for open sends and their marks, and only then close the pool.',
  async run(rig) {
    const { log } = rig.parts;
    const relay = await rig.start();
    log.terms.maxDeliveries = 1;
    const hold = await rig.commitAndHold('a');
    const stopping = relay.stop(SHUTDOWN_UNDER_WAY_MS + rig.recoveryMs);
    await rig.watchFor('the shutdown to get under way', SHUTDOWN_UNDER_WAY_MS);
    hold.release();
    const ending = await stopping;
    demand(
      ORDERLY_END.test(ending ?? ''),
      'a clean exit',
      `the relay ${ending ?? `was still running after ${rig.recoveryMs} ms`}`,
    );
    relay.start();
    await rig.commit('a');
    await rig.drain();
    // In order, a resend comes before the follower. Otherwise it may come whenever a claim expires.
    if (log.terms.ordering === 'none')
      await rig.watchFor('a resend', rig.recoveryMs, () => log.deliveriesOf(hold.event) > 1);
    return rig.conclude();
  },
};
