import { SetupError } from './errors';

/** Subjects are ended, frozen and cleaned up as process groups, and a run without them would hang. */
export function refuseWindows(): void {
  if (process.platform !== 'win32') return;
  throw new SetupError(
    'outbox-conformance does not run on Windows, which has no process groups. ' +
      'Run it in WSL (wsl --install), with Node.js installed there.',
  );
}
