import { spawn } from 'node:child_process';
import type { Writable } from 'node:stream';
import { packageFile } from './package-file';

/** Each line lists all that there is to clean up. The pipe closes however this process ends. */
const SCRIPT = `node=$1 main=$2 newline='
'
while read -r line; do last=$line; done
eval "set -- $last"
for it; do case $it in /*|{*) ;; *) kill -s "\${it%:*}" -- "-\${it#*:}" ;; esac; done
for it; do case $it in /*|{*) ;; *)
  for _ in 1 2 3 4 5; do kill -s 0 -- "-\${it#*:}" || continue 2; [ "\${it%:*}" = KILL ] && continue 2; sleep 1; done
  kill -s KILL -- "-\${it#*:}" ;;
esac; done
for it; do case $it in /*) rm -rf -- "$it" || { sleep 1; rm -rf -- "$it"; } ;; esac; done
undo=$(for it; do case $it in ({*) printf '%s\\n' "$it" ;; esac; done)
[ -z "$undo" ] || printf '%s' "$undo" | "$node" "$main"`;

/** Reads what to undo, as one JSON object a line. */
export const UNDO_MAIN = packageFile('dist', 'conformance', 'services', 'undo-main.js');

const watched = new Set<{ word: string }>();
let pipe: Writable | undefined;

/** Ends a process group if this process is killed with no chance to. Returns the function that calls it off. */
export function watchGroup(pid: number, signal: NodeJS.Signals): () => void {
  return watch(`${signal.replace('SIG', '')}:${pid}`);
}

/** The same for a directory, by its absolute path, or a line for `UNDO_MAIN`. They go after every group has. */
export function watchLeftover(leftover: string): () => void {
  return watch(`'${leftover.replaceAll("'", `'\\''`).replaceAll('\n', `'"$newline"'`)}'`);
}

function watch(word: string): () => void {
  const entry = { word };
  watched.add(entry);
  tell();
  return () => {
    if (watched.delete(entry)) tell();
  };
}

function tell(): void {
  pipe ??= start();
  pipe.write(`${Array.from(watched, ({ word }) => word).join(' ')}\n`);
  if (watched.size > 0) return;
  pipe.end();
  pipe = undefined;
}

function start(): Writable {
  const shell = spawn('/bin/sh', ['-c', SCRIPT, 'outbox-watchdog', process.execPath, UNDO_MAIN], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Where there is no shell, the exit hooks still cover every other ending.
  shell.on('error', () => undefined).unref();
  return shell.stdin.on('error', () => undefined);
}
