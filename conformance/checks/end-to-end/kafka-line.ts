import { addressOf, type BrokerClient, type Destination } from '../../brokers/broker';
import { kafkaBroker } from '../../brokers/kafka/kafka-broker';
import { DriverFault, ErrorReply } from '../../driver/driver-fault';
import type { WorkerOptions } from '../../driver/worker';
import type { FaultProxy } from '../../faults/fault-proxy';
import { KafkaProxy } from '../../faults/kafka/kafka-proxy';
import type { Service } from '../../services/service';
import { excerpt } from '../../support/excerpt';
import { freshDestination } from '../../harness/destinations';
import { acknowledgementOf } from '../../history/remedies';
import { AdapterProcess } from '../../driver/adapter/adapter-process';
import type { TestEvent } from '../relay/scenario/events';
import type { Send } from '../relay/scenario/transcript';
import type { Scenario } from '../relay/scenario/scenario';

const ADAPTER_TIMEOUT_MS = 2_000;
const NOT_STORED = {
  observed: 'its send returned, and the topic does not have it',
  fix: acknowledgementOf('kafka'),
};

/** The way from a relay's sends, through an adapter, to a topic that the run made. */
export class KafkaLine {
  static async open(
    scenario: Scenario,
    client: BrokerClient,
    service: Service,
    options: WorkerOptions,
  ): Promise<KafkaLine> {
    // One partition, so that the topic's order is the order of arrival whatever key the relay uses.
    const topic = await freshDestination({ service, client, brokerLocation: 'kafka' }, 'open', 1);
    scenario.scope.defer(() => topic.remove());
    const proxy = await KafkaProxy.start(addressOf(service.url, kafkaBroker.defaultPort));
    scenario.scope.defer(() => proxy.close());
    const settings = { host: proxy.host, port: proxy.port, timeoutMs: ADAPTER_TIMEOUT_MS };
    const adapter = await AdapterProcess.open(options, settings).catch((error: unknown) => {
      throw error instanceof ErrorReply
        ? new DriverFault('the adapter to start', `it threw: ${excerpt(error.message)}`)
        : error;
    });
    scenario.scope.defer(() => adapter.dispose());
    const line = new KafkaLine(scenario, adapter, topic, proxy);
    scenario.broker.otherwise(line.forward);
    return line;
  }

  private constructor(
    private readonly scenario: Scenario,
    private readonly adapter: AdapterProcess,
    private readonly topic: Destination,
    readonly proxy: FaultProxy,
  ) {}

  readonly forward = async ({ key, value, headers }: Send): Promise<void> => {
    await this.adapter.send({ topic: this.topic.topic, key, value, headers }).catch((error: unknown) => {
      if (error instanceof DriverFault) this.scenario.fail(error);
      throw error;
    });
  };

  /**
   * The events that an independent client finds on the topic, in its order. From now on the log goes by these, and
   * not by the sends that returned. Call it once every event has had one.
   */
  async readBack(): Promise<(TestEvent | undefined)[]> {
    const { scope, transcript } = this.scenario;
    const values = (await this.topic.read()).map(({ value }) => value ?? Buffer.alloc(0));
    const stored = values.map((value) => transcript.sends.find((send) => send.value.equals(value))?.event);
    scope.review();
    scope.annotate = (finding) => (finding.harm === 'lost' ? { ...finding, ...NOT_STORED } : finding);
    // A lost acknowledgement may store a record twice, so only first copies count.
    const copies = stored.map((event, at) => ({
      event: event?.eventId,
      payload: event?.payload ?? String(values[at]),
    }));
    scope.log.holds(copies.filter((_, at) => stored.indexOf(stored[at]) === at));
    return stored;
  }
}
