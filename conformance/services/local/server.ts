import { onExit } from 'signal-exit';
import { errorMessage } from '../../support/error-message';
import { ProcessGroup } from '../../support/process-group';
import { waitUntil } from '../../support/waiting';
import type { RunningService } from '../service';
import { OutputTail } from './output-tail';
import { acceptsConnections, freePort } from './ports';
import { TemporaryDirectory } from './temporary-directory';
import type { User } from './unprivileged-user';

/** How to run one throwaway server on loopback. */
export interface LocalServer {
  readonly name: string;
  readonly user?: User;
  /** Writes what the server needs into its directory. Called afresh when a port was taken meanwhile. */
  plan(place: { directory: string; port: number }): ServerPlan | Promise<ServerPlan>;
  /** Rejects until the server is ready, then gives its version. Tried once `port` accepts connections. */
  probe(url: string): Promise<string>;
}

export interface ServerPlan {
  readonly command: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  readonly url: string;
  /** For a server that holds resources outside its directory, which SIGKILL would leak. */
  readonly shutdown?: { readonly signal: NodeJS.Signals; isDone(): boolean };
}

const START_TIMEOUT_MS = 180_000;
const SHUTDOWN_TIMEOUT_MS = 10_000;
const ATTEMPTS = 4;
const PORT_CLASH = /address already in use|eaddrinuse/i;

/** The server and its directory go on `stop`, on a failed start, and when this process ends. */
export async function startLocalServer(server: LocalServer): Promise<RunningService> {
  for (let attempt = 1; ; attempt++) {
    const directory = new TemporaryDirectory(server.name, server.user);
    try {
      return await launch(server, directory);
    } catch (error) {
      directory.remove();
      if (attempt === ATTEMPTS || !PORT_CLASH.test(errorMessage(error))) throw error;
    }
  }
}

async function launch(server: LocalServer, directory: TemporaryDirectory): Promise<RunningService> {
  const port = await freePort();
  const { command, env, url, shutdown } = await server.plan({ directory: directory.path, port });

  // Registered before the group's own hook, which kills at once.
  const forgetOnExit = onExit(() => {
    if (!shutdown || group.ending) return;
    group.signal(shutdown.signal);
    blockUntil(() => shutdown.isDone());
  });
  const options = { cwd: directory.path, env, orphanSignal: shutdown?.signal, ...server.user };
  const group = new ProcessGroup(command, options);
  const log = new OutputTail().follow(group.stdout, group.stderr);
  const stop = async () => {
    await (shutdown ? group.stop(SHUTDOWN_TIMEOUT_MS, shutdown.signal) : group.kill());
    forgetOnExit();
    directory.remove();
  };

  let lastRefusal = '';
  const ready = async () => {
    if (group.ending) throw new Error(`The server ${group.ending}`);
    if (!(await acceptsConnections(port))) return undefined;
    return Promise.race([
      server.probe(url).then(
        (version) => ({ version }),
        (error: unknown) => void (lastRefusal = ` (${errorMessage(error)})`),
      ),
      group.ended.then(() => undefined),
    ]);
  };
  try {
    const { version } = await waitUntil('the server to answer', ready, { timeoutMs: START_TIMEOUT_MS });
    return { url, stop, version };
  } catch (error) {
    await stop();
    const message = `${errorMessage(error)}${lastRefusal}. Its log ends:\n${await log.final()}`;
    throw new Error(message, { cause: error });
  }
}

/** The event loop no longer turns while the process exits. */
function blockUntil(condition: () => boolean): void {
  const deadline = performance.now() + SHUTDOWN_TIMEOUT_MS;
  const neverSignalled = new Int32Array(new SharedArrayBuffer(4));
  while (!condition() && performance.now() < deadline) Atomics.wait(neverSignalled, 0, 0, 10);
}
