import { setTimeout as sleep } from 'node:timers/promises';
import type { Observation } from '../../harness/check';
import type { NodeFaults } from '../../harness/node-faults';
import { NOT_ENOUGH_REPLICAS } from '../../faults/kafka/refuse-produce';
import { CLUSTER, onBroker } from './needs';
import { RETRY_PAUSE_MS, type Route } from './trial/route';
import type { AdapterSend } from './trial/sender';
import { demandUnresolved, warmUp, type AdapterCheck } from './trial/steps';
import { SendStream } from './trial/stream';
import type { Trial } from './trial/trial';

const MOST_PROBES = 20;

interface Scene {
  readonly route: Route;
  readonly trial: Trial;
  readonly nodes: NodeFaults;
  readonly stream: SendStream;
  /** A partition that the stream sends to. */
  readonly partition: number;
}

interface Disturbance extends Pick<AdapterCheck, 'rule' | 'remedy'> {
  readonly name: string;
  readonly disturb: (scene: Scene) => Promise<unknown>;
}

/** Whatever befalls the nodes: sending resumes, every resolved send can be read, and each key keeps its order. */
function clusterCheck({ name, disturb, ...description }: Disturbance): AdapterCheck {
  return {
    id: `adapter/cluster-${name}`,
    level: 'required',
    needs: [onBroker('kafka'), CLUSTER],
    onCluster: true,
    ...description,
    async run(trial): Promise<Observation> {
      const route = await warmUp(trial, 'patient');
      const nodes = trial.nodesUnder(route.topic);
      const stream = new SendStream(route);
      try {
        await stream.demandProgress('on a healthy cluster');
        await disturb({ route, trial, nodes, stream, partition: route.stored?.partition ?? 0 });
        await nodes.heal();
        await stream.demandProgress('once the cluster has healed');
      } finally {
        stream.abandon();
      }
      await stream.stop();
      const { sends } = stream;
      const rejected = sends.filter(({ outcome }) => outcome === 'rejected').length;
      return { summary: `${sends.length - rejected} sends resolved, and ${rejected} rejected` };
    },
  };
}

const DISTURBANCES: Disturbance[] = [
  {
    name: 'leader-kill',
    rule: "When a partition's leader is killed, sending resumes without it, and resolved sends are kept, in order by key.",
    remedy:
      'Look the leader up again after a failure, and never move a key to another partition to get around it.',
    disturb: async ({ nodes, stream, partition }) => {
      await nodes.killLeader(partition);
      await stream.demandProgress('on the new leader, while the old one is down');
    },
  },
  {
    name: 'rolling-restart',
    rule: 'While the nodes are restarted in turn, sending goes on, and resolved sends are kept, in order by key.',
    remedy: 'Hold on to no one node, and put no limit on how often the client reconnects.',
    disturb: ({ nodes, stream }) =>
      nodes.restartInTurn((node) => stream.demandProgress(`while node ${node} is down`)),
  },
  {
    name: 'leader-move',
    rule: 'When leadership moves between running nodes, sending follows it, and resolved sends are kept, in order by key.',
    remedy:
      'Treat NOT_LEADER_OR_FOLLOWER as a failure that passes: look the leader up again, and retry or reject.',
    disturb: ({ nodes }) => nodes.moveLeadership(),
  },
  {
    name: 'node-cut-off',
    rule: 'No resolved send is lost to a leader that is cut off from the other nodes and goes on answering.',
    remedy:
      'Send with acks=all, and take a time-out for a failure. Such a leader stores records, and discards them when it rejoins.',
    disturb: ({ nodes, partition }) => nodes.cutOffLeader(partition),
  },
  {
    name: 'below-minimum',
    rule: 'No send resolves while the topic has too few in-sync replicas, and sending resumes once it has enough.',
    remedy: 'Send with acks=all, and keep to it when the broker answers NOT_ENOUGH_REPLICAS.',
    disturb: async ({ trial, nodes, stream, route }) => {
      await nodes.dropBelowMinimum();
      // The leader keeps the sends that were open waiting for replicas, and reads nothing behind them on their connection.
      trial.wire.cutIfConnected();
      const earlier = new Set(stream.sends);
      const probes: AdapterSend[] = [];
      const resolved = (): AdapterSend[] =>
        [...probes, ...stream.sends].filter((send) => !earlier.has(send) && send.outcome === 'resolved');
      const refusals = (): number =>
        trial.wire.produceErrors.filter((code) => code === NOT_ENOUGH_REPLICAS).length;
      const refusal = trial.scope.faults.arm('fail-send', "the leader's refusal for too few replicas", {
        hint: 'No send reached the leader.',
      });
      // The stream may be waiting on every key. The first sends may still fail for the cut.
      while (probes.length < MOST_PROBES && refusal.strikes < 2 && resolved().length === 0) {
        const before = refusals();
        const probe = route.begin(`send ${probes.length + 1} below the minimum`);
        probes.push(probe);
        await trial.dwell('a send to resolve', probe.ended, 5);
        if (refusals() > before) refusal.strike();
        await sleep(RETRY_PAUSE_MS);
      }
      demandUnresolved(resolved().slice(0, 1), 'while only one replica was in sync');
      await nodes.heal();
      await route.settled(probes);
    },
  },
  {
    name: 'added-partitions',
    rule: 'When the topic gets more partitions, sending goes on, resolved sends are kept, and a key moves at most once.',
    remedy: 'Let the client choose the partition, from its own view of the topic.',
    disturb: async ({ trial, nodes, stream }) => {
      trial.sent.keysMayMove = true;
      await nodes.addPartitions();
      await stream.demandProgress('after partitions were added');
      // A client looks at the topic again when a leader moves.
      await nodes.moveLeadership();
    },
  },
];

export const clusterChecks = DISTURBANCES.map(clusterCheck);
