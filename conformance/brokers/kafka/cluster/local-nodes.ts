import type { Address } from '../../../faults/fault-proxy';
import { freePort, TemporaryDirectory } from '../../../services/local';
import { kafkaCommand, newClusterId, prepareNode } from '../../../services/local-kafka';
import { OutputTail } from '../../../services/local/output-tail';
import type { Defer } from '../../../support/clean-ups';
import { ProcessGroup } from '../../../support/process-group';
import { Door, PeerDoor } from './door';
import { CONTROLLER_ID, listenersOf, NODE_IDS, nodeSettings, type NodeHost } from './nodes';

const freeAddress = async (): Promise<Address> => ({ host: '127.0.0.1', port: await freePort() });

/** Each node advertises doors, and binds new ports at each launch, since another program may have taken its old ones. */
export async function localNodes(defer: Defer): Promise<NodeHost[]> {
  const command = await kafkaCommand();
  const clusterId = newClusterId();
  const cutOff = new Set<number | undefined>();
  const bound = new Map<number, { peers: Address; clients: Address }>();

  const doors = new Map<number, { peers: PeerDoor; clients: Door }>();
  for (const id of NODE_IDS) {
    const admits = (caller?: number): boolean => !cutOff.has(id) && !cutOff.has(caller);
    const peers = await PeerDoor.guarded(() => bound.get(id)?.peers, admits);
    const clients = await Door.open(() => bound.get(id)?.clients);
    defer(() => Promise.all([peers.close(), clients.close()]));
    doors.set(id, { peers, clients });
  }
  const controller = doors.get(CONTROLLER_ID)?.peers as Address;

  return Array.from(doors, ([id, { peers, clients }]): NodeHost => {
    const directory = new TemporaryDirectory('kafka');
    defer(() => directory.remove());
    return {
      id,
      address: clients,
      async launch() {
        const own = { peers: await freeAddress(), clients: await freeAddress() };
        await prepareNode(directory.path, clusterId, {
          ...nodeSettings(id, controller),
          listeners: listenersOf(id, own.peers, own.clients),
          'advertised.listeners': listenersOf(id, peers, clients),
        });
        const group = new ProcessGroup(command, { cwd: directory.path });
        defer(() => group.kill());
        bound.set(id, own);
        const ended = group.ended.then(() => bound.delete(id));
        const output = new OutputTail().follow(group.stdout, group.stderr);
        return {
          hasEnded: () => group.ending !== undefined,
          log: () => output.text,
          end: (signal) => (group.signal(signal), ended),
        };
      },
      setCutOff(isCutOff) {
        cutOff[isCutOff ? 'add' : 'delete'](id);
        for (const each of doors.values()) each.peers.expel();
        return Promise.resolve();
      },
    };
  });
}
