import { randomUUID } from 'node:crypto';
import type { Defer } from '../support/clean-ups';
import { containerRuntime } from './containers';
import { undoOnExit } from './undo-on-exit';

/** The engine keeps the first addresses of a subnet for itself. */
const FIRST_MEMBER = 2;

/** A container network with no way out, on which each member keeps its address when it is plugged in again. */
export async function createPrivateNetwork(defer: Defer) {
  const { getReaper, LABEL_TESTCONTAINERS_SESSION_ID } = await import('testcontainers');
  const client = await containerRuntime();
  const engine = client.container.dockerode;
  const Name = `outbox-conformance-${randomUUID()}`;
  const Labels = { [LABEL_TESTCONTAINERS_SESSION_ID]: (await getReaper(client)).sessionId };
  const forget = undoOnExit(__filename, removeNetwork, Name);
  defer(() => removeNetwork(Name).then(forget));

  // Only a subnet that was asked for allows fixed addresses, so the engine first shows which one is free.
  const options = { Name, Labels, Internal: true };
  const trial = await engine.createNetwork(options);
  const { IPAM } = await trial.inspect();
  await trial.remove();
  const Subnet = IPAM?.Config?.map((range) => range.Subnet).find((subnet) => subnet?.includes('.'));
  if (!Subnet) throw new Error('The container runtime gave a network no IPv4 subnet.');
  const network = await engine.createNetwork({
    ...options,
    IPAM: { Driver: 'default', Config: [{ Subnet }] },
  });
  /** `member` is a small number. */
  const address = (member: number): string =>
    Subnet.replace(/(\d+)\/\d+$/, (_, last) => String(Number(last) + FIRST_MEMBER + member));
  return {
    address,
    async connect(Container: string, member: number): Promise<void> {
      await network.connect({ Container, EndpointConfig: { IPAMConfig: { IPv4Address: address(member) } } });
    },
    async disconnect(Container: string): Promise<void> {
      await network.disconnect({ Container });
    },
  };
}

export async function removeNetwork(name: string): Promise<void> {
  const { dockerode } = (await containerRuntime()).container;
  for (const { Id } of await dockerode.listNetworks({ filters: { name: [name] } }))
    await dockerode.getNetwork(Id).remove();
}
