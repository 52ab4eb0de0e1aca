import { shapeOf } from '../../../harness/sweep/journey';
import { carrying } from '../destination/gate';
import type { TestEvent } from './event-source';
import type { Rig } from './rig';

/** More than any client's own quick retries. */
const MOST_HASTY = 12;

/**
 * Watches the tries at the only event that is under way. A busy machine lowers their count, and leaves what the relay
 * does between two of them as it was: a paced one polls in vain, or falls silent for a good part of a poll period.
 */
export async function demandPacing(rig: Rig, event: TestEvent, durationMs: number): Promise<void> {
  const { gate, settings } = rig.parts;
  const asked = new Set<string>();
  let [tries, hasty, paused, lastAt] = [0, 0, true, performance.now()];
  const act = (): void => void (paused ||= performance.now() - lastAt > settings.relay.pollIntervalMs / 2);
  const stops = rig.instances.map(({ proxies }) =>
    proxies.database.intercept({
      before: (): undefined => void act(),
      after({ sql }, { rows, failed }): undefined {
        lastAt = performance.now();
        const isInVain = rows === 0 && !failed && /\bfrom\b/i.test(sql);
        paused ||= isInVain && asked.has(shapeOf(sql));
        asked.add(shapeOf(sql));
      },
    }),
  );
  gate.onOffer = (offer) => {
    if (!carrying(event)(offer)) return;
    act();
    [tries, hasty, paused, lastAt] = [tries + 1, hasty + Number(!paused), false, performance.now()];
    asked.clear();
  };
  let seen = 0;
  do {
    seen = hasty;
    await rig.watchFor('tries without pause', durationMs, () => hasty >= MOST_HASTY);
  } while (hasty > seen && hasty < MOST_HASTY);
  gate.onOffer = undefined;
  for (const stop of stops) stop();
  if (hasty < MOST_HASTY) return;
  const observed = `${tries} sends of one event, ${hasty} of them with no pause and no idle poll since the last`;
  rig.parts.scope.object({ harm: 'wasteful', expected: 'paced retries', observed });
}
