import { closedObject, invalidArgument } from '../arguments';
import { catalogMint, type CompiledCatalog } from '../catalog/catalog';
import type { CompiledContract } from '../catalog/contract';
import { Mint, type Compiled } from '../mint';
import { ContractRefusal } from '../refusal';
import { bindingsMint, type CompiledBinding, type CompiledBindings } from './bindings';
import { CAPABILITY_CARDS, type CapabilityCard } from './cards';

export interface Deployment {
  readonly state: 'DISABLED' | 'ACTIVE';
  readonly catalog: CompiledCatalog;
  readonly bindings: CompiledBindings;
}

interface Digests {
  catalogDigest: string;
  schemaDigest: string;
  settingsDigest: string;
}

interface DisabledFields extends Digests {
  state: 'DISABLED';
}

interface ActiveFields extends Digests {
  state: 'ACTIVE';
  /** The contracts and bindings agree. Nothing here can publish. */
  readiness: 'NOT_READY';
  level: 'R1';
  bindings: readonly CompiledBinding[];
  cards: readonly CapabilityCard[];
  notImplemented: readonly CapabilityCard['id'][];
}

export type DisabledDescriptor = Compiled<DisabledFields>;
export type ActiveDescriptor = Compiled<ActiveFields>;

const disabledMint = new Mint<DisabledFields>('compileDescriptor');
const activeMint = new Mint<ActiveFields, ReadonlyMap<CompiledContract, CompiledBinding>>(
  'compileDescriptor',
);

/** Either descriptor is plain frozen data: no client, timer, socket or file is ever made. */
export function compileDescriptor(deployment: Deployment & { state: 'ACTIVE' }): ActiveDescriptor;
export function compileDescriptor(deployment: Deployment): ActiveDescriptor | DisabledDescriptor;
export function compileDescriptor(deployment: Deployment): ActiveDescriptor | DisabledDescriptor {
  const { state, catalog, bindings } = closedObject(deployment, 'deployment', [
    'state',
    'catalog',
    'bindings',
  ]);
  if (!['DISABLED', 'ACTIVE'].includes(state)) throw invalidArgument('state', 'must be DISABLED or ACTIVE');
  catalogMint.open(catalog, 'catalog');
  bindingsMint.open(bindings, 'bindings');
  const digests = {
    catalogDigest: catalog.digest,
    schemaDigest: catalog.schemaDigest,
    settingsDigest: bindings.digest,
  };
  if (state === 'DISABLED') return disabledMint.issue({ state, ...digests }, true);

  const routes = route(catalog.contracts, bindings.bindings);
  const notImplemented = CAPABILITY_CARDS.filter((card) => card.readiness === 'not-implemented').map(
    ({ id }) => id,
  );
  return activeMint.issue(
    {
      state,
      readiness: 'NOT_READY',
      level: 'R1',
      ...digests,
      bindings: bindings.bindings,
      cards: bindings.cards,
      notImplemented,
    },
    routes,
  );
}

export function bindingFor(descriptor: ActiveDescriptor, contract: CompiledContract): CompiledBinding {
  const binding = activeMint.open(descriptor, 'descriptor').get(contract);
  if (!binding)
    throw new ContractRefusal('NOT_COMPILED', 'contract', "is not from this descriptor's catalog");
  return binding;
}

function route(
  contracts: readonly CompiledContract[],
  bindings: readonly CompiledBinding[],
): Map<CompiledContract, CompiledBinding> {
  if (contracts.length === 0)
    throw new ContractRefusal('EMPTY_CATALOG', 'catalog', 'ACTIVE needs a contract');
  const routes = new Map<CompiledContract, CompiledBinding>();
  const byDestination = new Map(bindings.map((binding) => [binding.destination, binding]));
  for (const contract of contracts) {
    const binding = byDestination.get(contract.destination);
    if (!binding) {
      const problem = `${contract.id} needs a binding for "${contract.destination}"`;
      throw new ContractRefusal('MISSING_BINDING', 'bindings', problem);
    }
    routes.set(contract, binding);
  }
  const used = new Set(routes.values());
  const extra = bindings.find((binding) => !used.has(binding));
  if (extra)
    throw new ContractRefusal('EXTRA_BINDING', 'bindings', `no contract uses "${extra.destination}"`);
  return routes;
}
