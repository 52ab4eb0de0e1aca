import { AsyncLocalStorage } from 'node:async_hooks';
import { KafkaClient } from '../conformance/brokers/kafka/kafka-client';
import { FaultProxy } from '../conformance/faults/fault-proxy';
import { KafkaProxy } from '../conformance/faults/kafka/kafka-proxy';
import { RefusingProxy } from '../conformance/faults/refusing-proxy';
import { certify, fixture } from './adapter-runs';

const disarmed = new AsyncLocalStorage();
const noEffect = (kind) => () => ({ kind, active: false, bytes: 0, connections: 0 });

/** Each way in which a fault is injected, what stands in for it, and how its ledger entries begin. */
export const INJECTORS = {
  cut: {
    entry: /^cut /,
    // A proxy also cuts in order to close.
    spy: [FaultProxy, 'cut', (proxy, real) => (proxy.closed ? real() : noEffect('cut')())],
  },
  'held replies': { entry: /^hold-replies /, spy: [FaultProxy, 'holdReplies', noEffect('hold-replies')] },
  'lost replies': { entry: /^drop-replies /, spy: [FaultProxy, 'dropReplies', noEffect('drop-replies')] },
  'black hole': { entry: /^black-hole the loss/, spy: [FaultProxy, 'blackHole', noEffect('black-hole')] },
  silence: { entry: /^black-hole the silence/, spy: [FaultProxy, 'silence', () => 0] },
  'retriable errors': {
    entry: /^fail-send a retriable/,
    spy: [RefusingProxy, 'refusingForNow', (_, __, work) => work().then(() => [])],
  },
  'refusing destinations': {
    entry: /^fail-send (the broker's refusal|a send to a destination)/,
    spy: [
      KafkaClient,
      'createDestination',
      async (_, real, name, __, partitions) => ({
        ...(await real(name, 'open', partitions)),
        oversizeBytes: 65_536,
      }),
    ],
  },
  'refused logins': { entry: /^circumstance /, spy: [KafkaProxy, 'refuseLogins', () => undefined] },
};

for (const [name, { spy }] of Object.entries(INJECTORS)) {
  const [{ prototype }, method, standIn] = spy;
  const real = prototype[method];
  jest.spyOn(prototype, method).mockImplementation(function (...args) {
    return disarmed.getStore() === name ? standIn(this, real.bind(this), ...args) : real.apply(this, args);
  });
}

export const entriesOf = ({ faults = [] }) => faults.map(({ kind, text }) => `${kind} ${text}`);

/** Runs the reference Kafka adapter with one injector, or none, made to do nothing. Runs may overlap. */
export function certifyDisarmed(injector, options) {
  const adapter = { broker: 'kafka', module: fixture('reference/kafka'), credentials: true };
  return disarmed.run(injector, () => certify(adapter, { profile: 'strict', ...options }));
}
