import { randomUUID } from 'node:crypto';
import type { GenericContainer, StartedTestContainer } from 'testcontainers';
import { errorMessage } from '../support/error-message';
import { withTimeout } from '../support/waiting';
import { OutputTail } from './local/output-tail';
import type { RunningService } from './service';
import { undoOnExit } from './undo-on-exit';

const LABEL = 'outbox-conformance.container';

/** Whether Testcontainers finds an engine. `OUTBOX_CONTAINERS=off` keeps it from looking. */
export async function containerRuntimeAnswers(): Promise<boolean> {
  if (process.env.OUTBOX_CONTAINERS === 'off') return false;
  return withTimeout('a container runtime', 30_000, containerRuntime()).then(
    () => true,
    () => false,
  );
}

/**
 * Starts a container and asks `ready` for its URL and version. The container goes on `stop`, on a failed
 * start and on Ctrl-C, also where Testcontainers' own reaper is turned off, as it is in many CI systems.
 */
export async function startContainer<Started extends StartedTestContainer>(
  container: Pick<GenericContainer, 'withLabels' | 'withLogConsumer'> & { start(): Promise<Started> },
  ready: (started: Started) => Promise<Omit<RunningService, 'stop'>>,
): Promise<RunningService> {
  const id = randomUUID();
  const forget = undoOnExit(__filename, removeContainer, id);
  const stop = () => removeContainer(id).then(forget);
  const log = new OutputTail();
  container.withLabels({ [LABEL]: id });
  container.withLogConsumer((stream) => log.follow(stream));
  try {
    return { ...(await ready(await container.start())), stop };
  } catch (error) {
    await stop();
    throw new Error(errorMessage(error) + (log.text && `. Its log ends:\n${log.text}`), { cause: error });
  }
}

/** Testcontainers is slow to load, and most runs by URL never need it. */
export const containerRuntime = async () => (await import('testcontainers')).getContainerRuntimeClient();

export async function removeContainer(id: string): Promise<void> {
  const { dockerode } = (await containerRuntime()).container;
  const found = await dockerode.listContainers({ all: true, filters: { label: [`${LABEL}=${id}`] } });
  for (const { Id } of found) await dockerode.getContainer(Id).remove({ force: true, v: true });
}
