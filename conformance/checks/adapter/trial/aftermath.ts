import { Mismatch } from '../../../harness/check';
import { demandRecovery } from './steps';
import type { Trial } from './trial';

const FIX = 'Replace a connection, channel or producer that has failed, whatever the failure was.';

/** How every check with a fault ends: heal, and have each adapter that is still open deliver once more. */
export async function aftermath(trial: Trial): Promise<void> {
  const adapters = trial.openAdapters;
  if (trial.scope.faults.strikes() === 0 || adapters.length === 0) return;
  trial.wire.restore();
  const destination = await trial.anyOpenDestination();
  try {
    for (const adapter of adapters)
      await demandRecovery(trial, { adapter, destination, topic: destination.topic }, "this check's faults");
  } catch (error) {
    if (!(error instanceof Mismatch)) throw error;
    trial.scope.object(...error.findings.map((finding) => ({ fix: FIX, ...finding })));
  }
}
