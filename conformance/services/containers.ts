import { randomUUID } from 'node:crypto';
import { PassThrough, type Readable } from 'node:stream';
import type { ContainerRuntimeClient, GenericContainer, StartedTestContainer } from 'testcontainers';
import { errorMessage } from '../support/error-message';
import { SetupError } from '../support/errors';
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

type Engine = ContainerRuntimeClient['container'];
export type ContainerOptions = Parameters<Engine['create']>[0];
export type Container = ReturnType<Engine['getById']>;
export interface Ending {
  readonly code: number;
}

/** Containers that go together: on `remove`, and however this process ends. Unlike a service's, they may exit at any time. */
export class ContainerSet {
  private readonly id = randomUUID();
  private forget?: () => void;
  private readonly removals: Promise<unknown>[] = [];

  /** Pulls it where the engine does not have it. */
  async requireImage(image: string): Promise<void> {
    if (!(await containerRuntimeAnswers())) {
      const cause = process.env.OUTBOX_CONTAINERS === 'off' ? 'OUTBOX_CONTAINERS is off' : 'none answers';
      throw new SetupError(
        `The image ${image} needs a container engine, and ${cause}. Start Docker, or give a "command" instead.`,
      );
    }
    const { ImageName } = await import('testcontainers');
    const client = await containerRuntime();
    const isThere = () => client.container.dockerode.getImage(image).inspect();
    try {
      await isThere().catch(() => client.image.pull(ImageName.fromString(image)).then(isThere));
    } catch (error) {
      throw new SetupError(
        `The engine has no image ${image}, and could not pull it. Build or pull it first. The cause: ${errorMessage(error)}`,
      );
    }
  }

  async start(options: ContainerOptions, follow: (stdout: Readable, stderr: Readable) => unknown) {
    const { getReaper, LABEL_TESTCONTAINERS_SESSION_ID } = await import('testcontainers');
    const client = await containerRuntime();
    this.forget ??= undoOnExit(__filename, removeContainer, this.id);
    const container = await client.container.create({
      ...options,
      Labels: { [LABEL]: this.id, [LABEL_TESTCONTAINERS_SESSION_ID]: (await getReaper(client)).sessionId },
      Healthcheck: { Test: ['NONE'] },
      // The engine's own log driver may lead to another machine.
      HostConfig: { ...options.HostConfig, LogConfig: { Type: 'none', Config: {} } },
    });
    const output = await container.attach({ stream: true, stdout: true, stderr: true });
    const streams = [new PassThrough(), new PassThrough()] as const;
    client.container.dockerode.modem.demuxStream(output, ...streams);
    output.on('error', () => undefined).on('close', () => streams.forEach((stream) => stream.end()));
    follow(...streams);
    await container.start();
    const ending = container
      .wait()
      .then(({ StatusCode }: { StatusCode: number }): Ending => ({ code: StatusCode }));
    return { container, ending };
  }

  /** Removes one early. `remove` tries again. */
  discard(container: Container): void {
    this.removals.push(container.remove({ v: true }).catch(() => undefined));
  }

  async remove(): Promise<void> {
    await Promise.all(this.removals);
    if (this.forget) await removeContainer(this.id).then(this.forget);
  }
}

/** Testcontainers is slow to load, and most runs by URL never need it. */
export const containerRuntime = async () => (await import('testcontainers')).getContainerRuntimeClient();

export async function removeContainer(id: string): Promise<void> {
  const { dockerode } = (await containerRuntime()).container;
  const found = await dockerode.listContainers({ all: true, filters: { label: [`${LABEL}=${id}`] } });
  for (const { Id } of found) await dockerode.getContainer(Id).remove({ force: true, v: true });
}
