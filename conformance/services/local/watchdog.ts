import { spawn } from 'node:child_process';
import type { ProcessGroup } from '../../support/process-group';

// `read` returns when the pipe closes, which it does however this process ends.
const SCRIPT = `read -r _
kill -s "$1" -- "-$2"
for _ in 1 2 3 4 5; do sleep 1; kill -s 0 -- "-$2" || break; done
kill -s KILL -- "-$2"
rm -rf -- "$3"`;

/** Ends a process group and removes its directory if this process is killed with no chance to do so. */
export function watchdog(
  group: ProcessGroup,
  signal: NodeJS.Signals,
  directory: string,
): { dismiss(): void } {
  const args = [signal.replace('SIG', ''), String(group.pid), directory];
  const child = spawn('/bin/sh', ['-c', SCRIPT, 'outbox-watchdog', ...args], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Where there is no shell, the exit hooks still cover every other ending.
  child.on('error', () => undefined);
  const dismiss = () => void child.kill('SIGKILL');
  // Once the group is gone, its id may belong to someone else.
  void group.ended.then(dismiss);
  return { dismiss };
}
