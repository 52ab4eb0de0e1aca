// `outbox-conformance/brokers`: what an adapter module or a broker module is written against.
export type {
  Adapter,
  AdapterFactory,
  AdapterMessage,
  AdapterSettings,
} from '../driver/adapter/adapter-contract';
export { FaultProxy, type Address, type Tap, type Trigger } from '../faults/fault-proxy';
export { NotRun } from '../support/errors';
export { startContainer } from '../services/containers';
export { startLocalServer, unprivilegedUser } from '../services/local';
export type { RunningService, ServiceDefinition } from '../services/service';
export type {
  Broker,
  BrokerClient,
  Credentials,
  Destination,
  DestinationKind,
  StoredMessage,
} from './broker';
export { serverProgram } from './server';
