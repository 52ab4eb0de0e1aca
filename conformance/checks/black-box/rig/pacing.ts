import { READS_A_TABLE, shapeOf } from '../../../harness/sweep/statements';
import { carrying } from '../destination/gate';
import type { TestEvent } from './event-source';
import type { Rig } from './rig';

/** More than any client's own quick retries. */
const MOST_HASTY = 12;
/** So many paced tries in a row are no accident of a busy machine. */
const ENOUGH_PACED = 8;
const MOST_WINDOWS = 60;

/**
 * Watches the tries at the only event that is under way. A busy machine lowers their count, and leaves what the relay
 * does between two of them as it was: a paced one polls in vain, or falls silent for a good part of a poll period.
 */
export async function demandPacing(rig: Rig, event: TestEvent, durationMs: number): Promise<void> {
  const { gate, scope, settings } = rig.parts;
  const inVain = new Set<string>();
  let [tries, hasty, pacedInARow] = [0, 0, 0];
  let [paused, marked, silentSince] = [true, true, performance.now()];
  const hasPaused = (): boolean =>
    (paused ||= performance.now() - silentSince > settings.relay.pollIntervalMs / 2);
  const stops = rig.instances.map(({ proxies }) =>
    proxies.database.intercept({
      before: (): undefined => void (hasPaused(), (silentSince = Infinity)),
      after({ sql }, { rows, wrote, failed }): undefined {
        silentSince = performance.now();
        const shape = shapeOf(sql);
        if (inVain.has(shape)) {
          paused = true;
          marked ||= rows > 0;
        } else if (!marked && (wrote || failed)) {
          // Until it has noted the outcome, it was only waiting for the answer.
          [paused, marked] = [false, true];
          inVain.clear();
        } else if (rows === 0 && !failed && READS_A_TABLE.test(sql)) inVain.add(shape);
      },
    }),
  );
  gate.onOffer = (offer) => {
    if (!carrying(event)(offer)) return;
    [tries, hasty, pacedInARow] = hasPaused()
      ? [tries + 1, hasty, pacedInARow + 1]
      : [tries + 1, hasty + 1, 0];
    [paused, marked, silentSince] = [false, false, performance.now()];
    inVain.clear();
  };
  for (let window = 0, seen = -1; window < MOST_WINDOWS && (seen < tries || !hasPaused()); window++) {
    seen = tries;
    const isClear = (): boolean => hasty >= MOST_HASTY || (window > 0 && pacedInARow >= ENOUGH_PACED);
    if (await rig.watchFor('tries without pause', durationMs, isClear)) break;
  }
  gate.onOffer = undefined;
  for (const stop of stops) stop();
  const observed = `${tries} sends of one event, ${hasty} of them with no pause and no idle poll since the last`;
  if (hasty >= MOST_HASTY) scope.object({ harm: 'wasteful', expected: 'paced retries', observed });
}
