import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import type { Address } from '../../../faults/fault-proxy';
import { kafkaFrames } from '../../../faults/kafka/frames';
import { KafkaProxy } from '../../../faults/kafka/kafka-proxy';
import { isProduce } from '../../../faults/kafka/requests';
import type { Verdict } from './gate';

type Decide = (produceRequest: Buffer) => Promise<Verdict>;

/** A Kafka proxy that also puts each Produce request to the gate. A rejection is a broken connection. */
export class KafkaGateway extends KafkaProxy {
  private readonly gates = new Map<string, Promise<Server>>();

  static open(bootstrap: Address, decide: Decide): Promise<KafkaGateway> {
    return new KafkaGateway(decide).listen(bootstrap);
  }

  private constructor(private readonly decide: Decide) {
    super();
  }

  override async close(): Promise<void> {
    await super.close();
    for (const server of await Promise.all(this.gates.values())) server.close();
  }

  protected override async routeTo(broker: Address): Promise<Address> {
    const key = `${broker.host}:${broker.port}`;
    const gate = this.gates.get(key) ?? this.openGate(broker);
    this.gates.set(key, gate);
    const address = (await gate).address() as AddressInfo | null;
    return address ? super.routeTo({ host: address.address, port: address.port }) : this;
  }

  private async openGate(broker: Address): Promise<Server> {
    const server = createServer({ noDelay: true }, (client) => forward(client, broker, this.decide)).unref();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return server;
  }
}

/** Requests are put to the gate as they come, and passed on in order. */
function forward(client: Socket, { host, port }: Address, decide: Decide): void {
  const broker = connect({ host, port, noDelay: true });
  const frames = kafkaFrames();
  let queue = Promise.resolve();
  let broken = false;
  const pass = (frame: Buffer, verdict: Verdict): void => {
    if (broken) return;
    if (verdict === 'accept') return void broker.write(frame);
    broken = true;
    if (verdict !== 'lose-ack') return void client.destroy();
    broker
      .unpipe(client)
      .once('data', () => client.destroy())
      .resume()
      .write(frame);
  };
  client.on('data', (chunk: Buffer) => {
    for (const frame of frames.push(chunk)) {
      const verdict = isProduce(frame) ? decide(frame) : 'accept';
      queue = queue.then(async () => pass(frame, await verdict));
    }
  });
  broker.pipe(client);
  broker.once('close', () => client.destroySoon());
  // A held request that is accepted still reaches the broker, as one delayed in the network would.
  client.once('close', () => void queue.then(() => broker.resume().destroySoon()));
  for (const socket of [client, broker]) socket.on('error', () => undefined); // `close` follows.
}
