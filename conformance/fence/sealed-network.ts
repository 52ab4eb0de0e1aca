import { once } from 'node:events';
import { connect, createServer, isIP, type Server, type Socket } from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ContainerSet, type ContainerOptions, type Ending } from '../services/containers';
import { OutputTail } from '../services/local/output-tail';
import { TemporaryDirectory } from '../services/local/temporary-directory';
import { errorMessage } from '../support/error-message';
import { SetupError } from '../support/errors';
import { Crossings } from './crossings';
import { mountOf, porterContainer } from './porter-container';

const LOOPBACK = '127.0.0.1';
const KNOCK_MS = 40;
const NEEDS =
  'An image needs a container engine on the Linux machine that runs the suite, so neither Docker Desktop nor a remote engine will do. Give a "command" instead';

export interface NetworkPlan {
  readonly image: string;
  /** Becomes a volume, which lasts as long as the network. */
  readonly stateDirectory: string;
  /** The port on which the subject listens, and the one of this machine that leads to it. */
  readonly port: { readonly inside: number; readonly outside: number };
  readonly reach: readonly string[];
}

/**
 * A container network with nothing but loopback. Each port that is `admit`ted leads to the same port of this
 * machine, so an address means the same on both sides. All else is refused, since nothing is there.
 */
export class SealedNetwork {
  readonly crossings = new Crossings();
  readonly containers = new ContainerSet();
  /** What a container needs to be a member, once the network is open. */
  membership: ContainerOptions['HostConfig'];
  private readonly folder = new TemporaryDirectory('network');
  private readonly admitted = new Set<string>();
  private readonly switchboard = createServer();
  private porter?: Socket;

  constructor(private readonly plan: NetworkPlan) {}

  /** Gives the end of the container that holds the network. */
  async open(): Promise<{ ended: Promise<string> }> {
    const { image, stateDirectory, port, reach } = this.plan;
    if (process.platform !== 'linux') throw new SetupError(`${NEEDS}.`);
    const { hosts, routes } = routesOf(reach.filter((entry) => !path.isAbsolute(entry)));
    await this.containers.requireImage(image);
    const output = new OutputTail();
    const told = async ({ code }: Ending): Promise<string> =>
      `exited with code ${code}: ${await output.final()}`;
    try {
      const called = once(
        this.switchboard.listen({ path: this.socket('suite'), writableAll: true }),
        'connection',
      );
      const options = porterContainer({
        image,
        folder: this.folder.path,
        stateDirectory,
        port: port.inside,
        hosts,
      });
      const { container, ending } = await this.containers.start(options, (...streams) =>
        output.follow(...streams),
      );
      const ended = ending.then(told, errorMessage);
      const failed = ended.then((cause) => Promise.reject(new Error(`the network's container ${cause}`)));
      [this.porter] = (await Promise.race([called, failed])) as [Socket];
      this.porter.on('error', () => undefined).resume();
      const { Mounts } = await container.inspect();
      const Source = Mounts.find(({ Destination }) => Destination === stateDirectory)?.Name ?? '';
      this.membership = {
        NetworkMode: `container:${container.id}`,
        Mounts: [
          { Type: 'volume', Source, Target: stateDirectory },
          ...reach.filter((entry) => path.isAbsolute(entry)).map((socket) => mountOf(socket)),
        ],
      };
      for (const route of routes) this.admit(route.port, route.inside, route.host);
      return { ended };
    } catch (error) {
      throw new SetupError(`${image} cannot be fenced here. ${NEEDS}. The cause: ${errorMessage(error)}`);
    }
  }

  /** The porter hears of it ahead of any reply that names the port, as Kafka's do. */
  admit(port: number, inside = LOOPBACK, host = inside): void {
    const address = `${inside}:${port}`;
    if (!this.porter?.writable || this.admitted.has(address) || port === this.plan.port.inside) return;
    this.admitted.add(address);
    void this.crossings
      .open({ path: this.socket(address), writableAll: true }, { host, port })
      .catch(() => this.porter?.end());
    this.porter.write(`${address}\n`);
  }

  /** Opens the outer port once the subject listens, and not before, so that an early request is plainly refused. */
  async publish(signal: AbortSignal): Promise<Server | undefined> {
    const listens = (): Promise<string> => text(connect(this.socket('probe'))).catch(() => '');
    while (!signal.aborted && !(await listens())) await sleep(KNOCK_MS);
    if (signal.aborted) return undefined;
    return this.crossings.open(
      { host: LOOPBACK, port: this.plan.port.outside, signal },
      { path: this.socket('in') },
    );
  }

  async close(): Promise<void> {
    this.porter?.destroy();
    this.switchboard.close();
    this.crossings.close();
    await this.containers.remove().finally(() => this.folder.remove());
  }

  private socket(name: string): string {
    return path.join(this.folder.path, name);
  }
}

/** Each host in `reach` gets a loopback address of its own. */
function routesOf(reach: readonly string[]) {
  const addresses = new Map<string, string>();
  const routes = reach.map((entry) => {
    const [host, port] = [entry.replace(/^\[|\]?:\d+$/g, ''), Number(entry.replace(/.*:/, ''))];
    if (host === 'localhost' || (isIP(host) && host.startsWith('127.')))
      return { host, port, inside: isIP(host) ? host : LOOPBACK };
    if (isIP(host))
      throw new SetupError(`An image cannot be led to ${entry}. In "reach", give that host by name.`);
    const inside = addresses.get(host) ?? `127.1.0.${addresses.size + 1}`;
    addresses.set(host, inside);
    // Only an engine knows this name for its machine.
    return { host: host === 'host.docker.internal' ? 'localhost' : host, port, inside };
  });
  return { routes, hosts: Array.from(addresses, (pair) => pair.join(':')) };
}
