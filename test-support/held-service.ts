import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { waitUntil } from '../conformance/support/waiting';

/** A process that holds one service, as a run does, and the ways in which it can end. */
export async function holdService(name: string, env: NodeJS.ProcessEnv) {
  const holder = spawn(process.execPath, [require.resolve('./service-holder'), name], {
    env: { ...process.env, OUTBOX_CONTAINERS: 'off', ...env },
  });
  let stderr = '';
  holder.stderr.on('data', (text) => (stderr += text));
  const closed = once(holder, 'close');
  const { value: line } = await createInterface(holder.stdout)[Symbol.asyncIterator]().next();
  if (!line) throw new Error(await closed.then(() => stderr));
  return {
    service: JSON.parse(line),
    children: processes().filter(({ parent }) => parent === holder.pid),
    async end(ending: 'stop' | 'crash' | NodeJS.Signals) {
      if (ending === 'stop' || ending === 'crash') holder.stdin.write(ending);
      else holder.kill(ending);
      await closed;
      return stderr;
    },
  };
}

/** The processes that are alive. One that has ended may be listed as a zombie for a while. */
export function processes() {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => state && !state.startsWith('Z'))
    .map(([pid, parent, , ...args]) => ({ pid: Number(pid), parent: Number(parent), args }));
}

export function allEnd(awaited: { pid: number }[]) {
  const allGone = () => !processes().some(({ pid }) => awaited.some((each) => each.pid === pid));
  return waitUntil('the processes to end', allGone, { timeoutMs: 30_000, intervalMs: 200 });
}
