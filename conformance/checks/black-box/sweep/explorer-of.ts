import { Explorer } from '../../../harness/sweep/explorer';
import type { Rig } from '../rig/rig';
import { policyOf } from './policy';
import { trackOf, type Lore } from './track';

const MOST_LANES = 8;
/** A relay that polls faster than this keeps a core busy even while it is idle, and would starve the other checks. */
const [FAST_POLL_MS, MOST_FAST_LANES] = [250, 5];

/** A schedule mostly waits, so more of them can overlap than checks do. Behind a slow poll, even a slow start pays. */
function lanesOf({ parts: { settings, width } }: Rig): number {
  const { pollIntervalMs } = settings.relay;
  const own = settings.concurrency ?? (pollIntervalMs >= 1_000 ? 3 : 2) * width;
  return width === 1 ? 1 : Math.min(own, pollIntervalMs < FAST_POLL_MS ? MOST_FAST_LANES : MOST_LANES);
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
