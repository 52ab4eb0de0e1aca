import { canonicalName, identifier } from '../arguments';
import { digest } from './digest';

export interface PartitionIdentity {
  /** A service with no tenants picks one fixed scope, such as `default`. */
  readonly tenant: string;
  readonly destination: string;
  readonly aggregateType: string;
  readonly aggregateId: string;
}

/** 64 ASCII bytes: the lowercase hex of a SHA-256 over the four parts. */
export function partitionKeyV1(identity: PartitionIdentity): Uint8Array {
  const hex = digest('outbox.partition-key.v1', [
    canonicalName(identity.tenant, 'tenant'),
    canonicalName(identity.destination, 'destination'),
    identifier(identity.aggregateType, 'aggregateType'),
    identifier(identity.aggregateId, 'aggregateId'),
  ]);
  return Buffer.from(hex, 'ascii');
}
