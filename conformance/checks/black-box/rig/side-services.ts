import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { databaseValues, type Values } from '../../../driver/placeholders';
import { NotRun, SetupError } from '../../../harness/check';
import { fixedPortOf, Launcher, listens } from '../../../harness/launcher';
import { acceptsConnections, freePort } from '../../../services/local';
import { OutputTail } from '../../../services/local/output-tail';
import { eventually } from '../../../support/waiting';
import type { RigParts } from './rig';

type Parts = Pick<RigParts, 'settings' | 'scope' | 'database' | 'receiver'>;

/**
 * Starts a rig's own side services that listen, in the config's order, and adds their addresses to `shared`.
 * The others may need the tables, so the returned function starts them. No fault is aimed at any.
 */
export async function openSideServices(parts: Parts, shared: Record<string, string>): Promise<() => void> {
  const { settings, scope, database, receiver } = parts;
  const services = Object.entries(settings.sideServices);
  if (services.length === 0) return () => undefined;
  for (const [name, service] of services.filter(([, each]) => listens(each))) {
    shared[`${name}Host`] = '127.0.0.1';
    shared[`${name}Port`] = String(fixedPortOf(service) ?? (await freePort()));
  }
  const proxy = await database.proxy();
  const broker = await receiver.sideEntrance?.();
  const later: (() => unknown)[] = [];
  for (const [name, service] of services) {
    const stateDirectory = path.join(shared.stateDirectory ?? '', `service-${name}`);
    await mkdir(stateDirectory);
    const own = { stateDirectory, freePort: shared[`${name}Port`] ?? String(await freePort()) };
    const values: Values = { ...shared, ...databaseValues(proxy.url), ...broker?.values, ...own };
    const program = { ...service, directory: settings.project.directory };
    const launcher = new Launcher(program, values, scope, broker ? [broker.proxy] : []);
    const start = keep(`The side service ${name}`, launcher, parts);
    if (listens(service)) await start()(service.startTimeoutMs ?? settings.relay.startTimeoutMs);
    else later.push(start);
  }
  return () => later.splice(0).forEach((start) => start());
}

/** Returns what starts it, which returns what waits until it listens. If it ends before the rig does, the check has no verdict. */
function keep(title: string, launcher: Launcher, { scope }: Parts) {
  const output = new OutputTail();
  const told = async (what?: string): Promise<string> =>
    `${title} ${String(what)}. Its log ends:\n${(await output.final()) || '(no output)'}`;
  let end = (): Promise<void> => Promise.resolve();
  scope.defer(() => end().finally(() => launcher.close()));
  return () => {
    const process = launcher.start();
    output.follow(process.stdout, process.stderr);
    end = async () => {
      const hadEnded = process.ending !== undefined;
      await process.kill();
      if (!hadEnded && process.ending === 'was ended by SIGKILL') return;
      const death = new NotRun(await told(process.ending));
      scope.root.spoiled ??= death;
    };
    return async (timeoutMs: number): Promise<void> => {
      const isOver = async () => process.ending !== undefined || acceptsConnections(launcher.port);
      if ((await eventually(isOver, timeoutMs)) && process.ending === undefined) return;
      const problem = process.ending ?? `did not listen within ${timeoutMs} ms`;
      await process.kill();
      const failure = new SetupError(await told(problem));
      throw (scope.root.spoiled ??= failure);
    };
  };
}
