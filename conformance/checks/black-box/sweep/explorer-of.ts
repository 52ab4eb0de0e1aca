import { Explorer } from '../../../harness/sweep/explorer';
import type { Rig } from '../rig/rig';
import { policyOf } from './policy';
import { trackOf, type Lore } from './track';

const MOST_LANES = 8;

/** A schedule mostly waits, so more of them can overlap than checks do. Behind a slow poll, even a slow start pays. */
function lanesOf({ parts: { settings, width } }: Rig): number {
  const own = settings.relay.pollIntervalMs >= 1_000 ? 3 * width : 2 * width;
  return Math.min(MOST_LANES, width === 1 ? 1 : (settings.concurrency ?? own));
}

/** Explores the relay of a rig that has started, and of further ones like it. */
export function explorerOf(rig: Rig, { check = 'black-box/sweep', lanes = lanesOf(rig) } = {}) {
  const { gate, run, settings } = rig.parts;
  const { leavesToRelay } = gate;
  const lore: Lore = { polls: new Set() };
  const explorer = new Explorer(trackOf(rig, lore), {
    ...policyOf(settings),
    check,
    run,
    lanes,
    // An append driver does nothing else, and an application may.
    dedicated: settings.application ? ['operator'] : ['writer', 'operator'],
    async another() {
      const other = await rig.parts.another();
      await other.start();
      other.parts.gate.leavesToRelay = leavesToRelay;
      return trackOf(other, lore);
    },
  });
  return { explorer, lore };
}
