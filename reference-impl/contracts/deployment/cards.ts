import { closedObject } from '../arguments';
import { deepFreeze } from '../mint';
import { ContractRefusal } from '../refusal';

const LOCAL = 'implemented-locally';
const MISSING = 'not-implemented';

/**
 * What a pipeline with proven acknowledgement would need. A card is `implemented-locally` when its
 * code is in this folder, tested with no broker. There is no higher readiness, and no way to set one.
 */
export const CAPABILITY_CARDS = deepFreeze([
  { id: 'contract-catalog.v1', role: 'catalog', readiness: LOCAL },
  { id: 'closed-schema-registry.v1', role: 'validation', readiness: LOCAL },
  { id: 'deterministic-envelope.v1', role: 'encoding', readiness: LOCAL },
  { id: 'partition-key.v1', role: 'partitioning', readiness: LOCAL },
  { id: 'destination-binding.v1', role: 'routing', readiness: LOCAL },
  { id: 'envelope-append.v1', role: 'append', readiness: MISSING },
  { id: 'ordered-envelope-relay.v1', role: 'relay', readiness: MISSING },
  { id: 'acknowledged-publish.v1', role: 'publishing', readiness: MISSING },
  { id: 'topic-attestation.v1', role: 'topology', readiness: MISSING },
  { id: 'authenticated-transport.v1', role: 'security', readiness: MISSING },
  { id: 'consumer-inbox.v1', role: 'consumption', readiness: MISSING },
] as const);

export type CapabilityCard = (typeof CAPABILITY_CARDS)[number];

/** A card that a deployment says it relies on. Whatever it states must be what the registry holds. */
export interface CardSelection {
  readonly id: string;
  readonly role: string;
  readonly readiness?: string;
}

export function resolveCard(selection: CardSelection, path: string): CapabilityCard {
  const { id, role, readiness } = closedObject(selection, path, ['id', 'role', 'readiness']);
  const card = CAPABILITY_CARDS.find((known) => known.id === id);
  if (!card) throw new ContractRefusal('UNKNOWN_CARD', path, `"${id}" is not one of the capability cards`);
  if (role !== card.role || (readiness ?? card.readiness) !== card.readiness) {
    throw new ContractRefusal(
      'CARD_MISMATCH',
      path,
      `${id} has the role ${card.role} and is ${card.readiness}`,
    );
  }
  return card;
}
