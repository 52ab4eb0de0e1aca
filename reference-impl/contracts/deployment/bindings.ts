import {
  canonicalName,
  closedObject,
  invalidArgument,
  listOf,
  refuseDuplicates,
  sortedBy,
} from '../arguments';
import { digest, type DigestPart } from '../hashing/digest';
import { Mint, type Compiled } from '../mint';
import { ContractRefusal } from '../refusal';
import { resolveCard, type CapabilityCard, type CardSelection } from './cards';

/** The only place where a topic or a server is named. */
export interface BindingSettings {
  readonly destination: string;
  readonly topic: string;
  /** Each as `host:port`. */
  readonly bootstrapServers: readonly string[];
  /** The three guarantees may be spelled out. Any other value relaxes one, and is refused. */
  readonly ordering?: string;
  readonly schemaValidation?: string;
  readonly security?: string;
}

export interface DeploymentSettings {
  readonly bindings: readonly BindingSettings[];
  readonly cards?: readonly CardSelection[];
}

const GUARANTEES = {
  ordering: 'per-aggregate',
  schemaValidation: 'enforced',
  security: 'authenticated-tls',
} as const;

type BindingFields = Pick<BindingSettings, 'destination' | 'topic' | 'bootstrapServers'> & typeof GUARANTEES;
export type CompiledBinding = Compiled<BindingFields>;

interface BindingsFields {
  /** Sorted by destination. */
  bindings: readonly CompiledBinding[];
  /** Sorted by id. */
  cards: readonly CapabilityCard[];
  digest: string;
}
export type CompiledBindings = Compiled<BindingsFields>;

const bindingMint = new Mint<BindingFields>('compileBindings');
export const bindingsMint = new Mint<BindingsFields>('compileBindings');

const TOPIC = /^(?!\.{1,2}$)[\w.-]{1,249}$/;
const SERVER = /^(?:[\w.-]{1,253}|\[[\da-fA-F:.]{2,45}\]):([1-9]\d{0,4})$/;

export function compileBindings(settings: DeploymentSettings): CompiledBindings {
  const given = closedObject(settings, 'settings', ['bindings', 'cards']);
  const bindings = sortedBy(
    listOf(given.bindings, 'bindings').map((binding, index) => compileBinding(binding, `bindings[${index}]`)),
    ({ destination }) => destination,
  );
  const cards = sortedBy(
    listOf(given.cards ?? [], 'cards').map((card, index) => resolveCard(card, `cards[${index}]`)),
    ({ id }) => id,
  );
  const cardIds = cards.map(({ id }) => id);
  refuseDuplicates(
    bindings.map(({ destination }) => destination),
    'bindings',
    'destination',
  );
  refuseDuplicates(
    bindings.map(({ topic }) => topic),
    'bindings',
    'topic',
  );
  refuseDuplicates(cardIds, 'cards', 'card');
  const parts = [bindings.length, ...bindings.flatMap(identityParts), cards.length, ...cardIds];
  return bindingsMint.issue({ bindings, cards, digest: digest('outbox.settings.v1', parts) }, true);
}

function compileBinding(settings: BindingSettings, path: string): CompiledBinding {
  const keys = ['destination', 'topic', 'bootstrapServers', ...Object.keys(GUARANTEES)];
  const { destination, topic, bootstrapServers, ...stated } = closedObject(settings, path, keys);
  for (const name of ['ordering', 'schemaValidation', 'security'] as const) {
    if (stated[name] !== undefined && stated[name] !== GUARANTEES[name]) {
      throw new ContractRefusal('RELAXED_GUARANTEE', `${path}.${name}`, `must be "${GUARANTEES[name]}"`);
    }
  }
  if (typeof topic !== 'string' || !TOPIC.test(topic)) {
    throw invalidArgument(`${path}.topic`, 'must be 1 to 249 ASCII letters, digits, ".", "_" and "-"');
  }
  const servers = listOf(bootstrapServers, `${path}.bootstrapServers`);
  // The value is not quoted: a URL given by mistake may hold a password.
  if (servers.length === 0 || !servers.every(isServer)) {
    throw invalidArgument(`${path}.bootstrapServers`, 'must list one or more servers as host:port');
  }
  refuseDuplicates(servers, `${path}.bootstrapServers`, 'server');
  const name = canonicalName(destination, `${path}.destination`);
  return bindingMint.issue(
    { destination: name, topic, bootstrapServers: servers.sort(), ...GUARANTEES },
    true,
  );
}

function isServer(server: unknown): boolean {
  return typeof server === 'string' && Number(SERVER.exec(server)?.[1]) <= 65_535;
}

function identityParts(binding: CompiledBinding): DigestPart[] {
  const { destination, topic, bootstrapServers, ordering, schemaValidation, security } = binding;
  return [
    destination,
    topic,
    bootstrapServers.length,
    ...bootstrapServers,
    ordering,
    schemaValidation,
    security,
  ];
}
