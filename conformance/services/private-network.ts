import { randomUUID } from 'node:crypto';
import type { ContainerRuntimeClient } from 'testcontainers';
import type { Defer } from '../support/clean-ups';
import { undoOnExit } from './undo-on-exit';

type Engine = ContainerRuntimeClient['container']['dockerode'];

/** The engine keeps the first addresses of a subnet for itself. */
const FIRST_MEMBER = 2;

/** A container network with no way out, on which each member keeps its address when it is plugged in again. */
export class PrivateNetwork {
  static async create(defer: Defer): Promise<PrivateNetwork> {
    const { getContainerRuntimeClient, getReaper, LABEL_TESTCONTAINERS_SESSION_ID } =
      await import('testcontainers');
    const client = await getContainerRuntimeClient();
    const engine = client.container.dockerode;
    const Name = `outbox-conformance-${randomUUID()}`;
    const Labels = { [LABEL_TESTCONTAINERS_SESSION_ID]: (await getReaper(client)).sessionId };
    const forget = undoOnExit(__filename, removeNetwork, Name);
    defer(() => removeNetwork(Name).then(forget));

    // Only a subnet that was asked for allows fixed addresses, so the engine first shows which one is free.
    const trial = await engine.createNetwork({ Name, Labels, Internal: true });
    const { IPAM } = await trial.inspect();
    await trial.remove();
    const Subnet = IPAM?.Config?.map((range) => range.Subnet).find((subnet) => subnet?.includes('.'));
    if (!Subnet) throw new Error('The container runtime gave a network no IPv4 subnet.');
    const network = await engine.createNetwork({
      Name,
      Labels,
      Internal: true,
      IPAM: { Driver: 'default', Config: [{ Subnet }] },
    });
    return new PrivateNetwork(network, Subnet);
  }

  private constructor(
    private readonly network: ReturnType<Engine['getNetwork']>,
    private readonly subnet: string,
  ) {}

  /** `member` is a small number. */
  address(member: number): string {
    return this.subnet.replace(/(\d+)\/\d+$/, (_, last) => String(Number(last) + FIRST_MEMBER + member));
  }

  async connect(Container: string, member: number): Promise<void> {
    await this.network.connect({
      Container,
      EndpointConfig: { IPAMConfig: { IPv4Address: this.address(member) } },
    });
  }

  async disconnect(Container: string): Promise<void> {
    await this.network.disconnect({ Container });
  }
}

export async function removeNetwork(name: string): Promise<void> {
  const { getContainerRuntimeClient } = await import('testcontainers');
  const { dockerode } = (await getContainerRuntimeClient()).container;
  for (const { Id } of await dockerode.listNetworks({ filters: { name: [name] } }))
    await dockerode.getNetwork(Id).remove();
}
