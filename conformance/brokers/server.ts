import type { GenericContainer } from 'testcontainers';
import { startContainer } from '../services/containers';
import { findProgram, startLocalServer, type ServerPlan } from '../services/local';
import type { RunningService } from '../services/service';
import { NotRun } from '../support/errors';
import { waitUntil } from '../support/waiting';
import type { Broker, BrokerClient } from './broker';

type Command = Omit<ServerPlan, 'url'>;

/** A broker that is one program, named `NAME-server`, or one container. */
interface Server {
  readonly name: string;
  readonly image: string;
  readonly defaultPort: number;
  /** The part of its URL before the host. */
  readonly urlStart: string;
  readonly connect: (url: string) => Promise<BrokerClient & { version(): Promise<string> | string }>;
  readonly prepare: (container: GenericContainer) => GenericContainer;
  readonly plan: (directory: string, port: number) => Command | Promise<Command>;
}

/** The members of a `Broker` that say how it is started and reached. */
export function servedBy(server: Server): Pick<Broker, 'service' | 'defaultPort' | 'connect'> {
  const { name, image, defaultPort, urlStart, connect, prepare, plan } = server;
  const probe = async (url: string): Promise<string> => {
    const client = await connect(url);
    return Promise.resolve(client.version()).finally(() => client.close());
  };
  const inContainer = async (chosen: string): Promise<RunningService> => {
    const { GenericContainer } = await import('testcontainers');
    return startContainer(prepare(new GenericContainer(chosen).withExposedPorts(defaultPort)), (started) =>
      whenReady(`${urlStart}${started.getHost()}:${started.getMappedPort(defaultPort)}`, probe),
    );
  };
  const locally = async (place: { directory: string; port: number }): Promise<ServerPlan> => ({
    ...(await plan(place.directory, place.port)),
    url: `${urlStart}127.0.0.1:${place.port}`,
  });
  const local = { needs: `${name}-server`, start: () => startLocalServer({ name, probe, plan: locally }) };
  return { service: { name, probe, container: { image, start: inContainer }, local }, defaultPort, connect };
}

/** A container's port opens before its broker answers. */
export async function whenReady(url: string, probe: (url: string) => Promise<string>) {
  const answer = () => probe(url).catch(() => undefined);
  const version = await waitUntil('the broker to answer', answer, { timeoutMs: 120_000, intervalMs: 200 });
  return { url, version };
}

/** Debian puts servers where only root's PATH looks. */
export function serverProgram(name: string): string {
  const program = findProgram(name, ['/usr/sbin', '/usr/local/sbin']);
  if (!program) throw new NotRun(`${name} was not found`);
  return program;
}
