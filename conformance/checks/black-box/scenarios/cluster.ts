import { setTimeout as sleep } from 'node:timers/promises';
import { NotRun, type Observation } from '../../../harness/check';
import { leftOutWhen } from '../../../harness/needs';
import type { NodeFaults } from '../../../harness/node-faults';
import type { Settings } from '../config/settings';
import { busiestPartition, nodesOf, whileDisturbed } from '../rig/nodes';
import type { Rig } from '../rig/rig';
import { outages, type BlackBoxCheck } from './check';

/** Enough that each of three partitions has some. */
const AGGREGATES = 12;
const COMMIT_INTERVAL_MS = 100;

const threeNodes = leftOutWhen<Settings>(
  ({ destination }) =>
    !destination.cluster &&
    (destination.kind === 'kafka'
      ? 'the config does not set "destination.cluster"'
      : 'the destination is not Kafka'),
);

const growing = leftOutWhen<Settings>(
  ({ promises }) => promises.ordering === 'global' && 'a global order cannot have more partitions',
);

/** Commits events for as long as `work` runs. */
type Stream = (work: () => Promise<unknown>) => Promise<void>;

function streamOf(rig: Rig, aggregateOf = (serial: number): number => serial % AGGREGATES): Stream {
  let serial = 0;
  return async (work) => {
    const ended = new AbortController();
    const commit = async (): Promise<void> => {
      // Some come after the work has ended, so that each partition meets what it has done.
      for (let after = 0; after < AGGREGATES; after += Number(ended.signal.aborted)) {
        await rig.commit(`order-${aggregateOf(serial++)}`);
        if (!ended.signal.aborted) await sleep(COMMIT_INTERVAL_MS);
      }
    };
    const outcomes = await Promise.allSettled([commit(), work().finally(() => ended.abort())]);
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  };
}

function clusterCheck(
  name: string,
  { needs = [], ...description }: Pick<BlackBoxCheck, 'rule' | 'remedy' | 'needs'>,
  scenario: (rig: Rig, nodes: NodeFaults, stream: Stream) => Promise<unknown>,
): BlackBoxCheck {
  return {
    id: `black-box/cluster-${name}`,
    level: 'required',
    needs: [threeNodes, ...needs],
    onCluster: true,
    ...description,
    async run(rig): Promise<Observation> {
      const nodes = nodesOf(rig);
      await rig.start();
      const stream = streamOf(rig);
      await stream(() => Promise.resolve());
      await rig.drain();
      await whileDisturbed(rig, () => scenario(rig, nodes, stream));
      return rig.conclude();
    },
  };
}

/** A relay may give up on a send after the outage that it promises to survive, and a slow machine makes for long ones. */
async function outage(rig: Rig, stream: Stream, work: () => Promise<unknown>): Promise<void> {
  const { outageMs } = rig.parts.settings.promises;
  let lastedMs = 0;
  await stream(async () => {
    const startedAt = performance.now();
    await work();
    lastedMs = Math.round(performance.now() - startedAt);
  });
  if (await rig.settles()) return;
  if (lastedMs <= outageMs) await rig.judge();
  throw new NotRun(
    `Events are missing, but the fault lasted ${lastedMs} ms, and promises.outageMs is ${outageMs}.`,
  );
}

const leaderKill = clusterCheck(
  'leader-kill',
  {
    rule: "When a partition's leader is killed, every event arrives in the promised order, without waiting for that node.",
    remedy: 'Look the leader up again after a failure, and retry on the same partition.',
    needs: [outages],
  },
  (rig, nodes, stream) => outage(rig, stream, () => nodes.killLeader(busiestPartition(rig))),
);

const rollingRestart = clusterCheck(
  'rolling-restart',
  {
    rule: 'Every event arrives in the promised order while the nodes are restarted in turn.',
    remedy:
      'Treat a closed connection as a failed send, and put no limit on how often the client reconnects.',
  },
  (_rig, nodes, stream) => stream(() => nodes.restartInTurn(() => Promise.resolve())),
);

const leaderMove = clusterCheck(
  'leader-move',
  {
    rule: 'Every event arrives in the promised order when leadership moves between running nodes.',
    remedy: 'Treat NOT_LEADER_OR_FOLLOWER as a passing failure: look the leader up again, and retry.',
  },
  (_rig, nodes, stream) => stream(() => nodes.moveLeadership()),
);

const nodeCutOff = clusterCheck(
  'node-cut-off',
  {
    rule: 'No event is lost to a leader that is cut off from the other nodes and goes on answering.',
    remedy:
      'Send with acks=all, and take a time-out for a failure. Such a leader stores records, and discards them when it rejoins.',
    needs: [outages],
  },
  (rig, nodes, stream) =>
    outage(rig, stream, async () => {
      await nodes.cutOffLeader(busiestPartition(rig));
      await nodes.heal();
    }),
);

const belowMinimum = clusterCheck(
  'below-minimum',
  {
    rule: 'Every event arrives after the topic has had too few in-sync replicas to take any.',
    remedy: 'Treat NOT_ENOUGH_REPLICAS as a passing failure, and retry.',
    needs: [outages],
  },
  (rig, nodes, stream) =>
    outage(rig, stream, async () => {
      await nodes.dropBelowMinimum();
      const { receiver, log, scope } = rig.parts;
      // The leader keeps the sends that were open waiting for replicas, and reads nothing behind them on their connection.
      log.fault('destination', 'closes every connection');
      for (const { proxies } of rig.instances) {
        proxies.destination.cut();
        proxies.destination.restore();
      }
      const fault = scope.faults.arm('fail-send', 'a send to a topic with too few replicas', {
        evidence: () => receiver.metTooFewReplicas?.() ?? false,
      });
      await rig.until(() => fault.struck);
      await rig.watchFor('the outage to use up attempts');
      await nodes.heal();
    }),
);

const addedPartitions = clusterCheck(
  'added-partitions',
  {
    rule: 'Every event arrives when the topic gets more partitions.',
    remedy: 'Let the client choose the partition, from its own view of the topic.',
    needs: [growing],
  },
  async (rig, nodes) => {
    // A key may now move to another partition, which no relay can help. So these have no order to keep.
    const stream = streamOf(rig, (serial) => AGGREGATES + serial);
    await stream(() => nodes.addPartitions());
    await rig.drain();
    // A client looks at the topic again when a leader moves.
    await stream(() => nodes.moveLeadership());
  },
);

export const CLUSTER_SCENARIOS = [
  leaderKill,
  rollingRestart,
  leaderMove,
  nodeCutOff,
  belowMinimum,
  addedPartitions,
];
