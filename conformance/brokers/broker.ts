import type { Credentials } from '../driver/adapter/adapter-contract';
import type { Address, FaultProxy, Trigger } from '../faults/fault-proxy';
import type { ServiceDefinition } from '../services/service';

/** Everything that the suite knows of a broker. The built-in ones have no other way in. */
export interface Broker {
  /** How to start it, or to reach it by URL. The URL's host and port are where the fault proxy leads. */
  readonly service: ServiceDefinition;
  /** The port of a URL that names none. */
  readonly defaultPort: number;
  /** The npm packages that `connect` loads. Without one, the checks are not run and the report names it. */
  readonly packages?: readonly string[];
  /** The suite's own client, which goes straight to the broker and shares nothing with the adapter. */
  connect(url: string): Promise<BrokerClient>;
  /** For a protocol that a plain TCP proxy cannot follow. */
  startProxy?(target: Address): Promise<FaultProxy>;
  /** Recognizes a publish on the wire. By default, it is the request that holds the value's marker. */
  readonly publishTrigger?: Trigger;
  /**
   * Where `startProxy` passes on whole requests, and a client may compress them: the unpacked contents of a publish, or
   * undefined for any other request. By default a publish is known by the event that it names.
   */
  readonly unpackPublish?: (request: Buffer) => Promise<Buffer[] | undefined>;
  /** True where messages have no key of their own, so that it travels in a header, perhaps encoded. */
  readonly keyInHeader?: boolean;
  /** True where the protocol itself drops the spaces around a header's value. */
  readonly trimsHeaders?: boolean;
  /** An ending for one destination's name, with the capitals and punctuation that the broker allows. */
  readonly nameEnding?: string;
  /** The login to give an adapter when the URL has none. By default the suite invents all of it. */
  readonly defaultLogin?: Partial<Credentials>;
  /** Ways of its own in which it turns a send down, each by what findings call such a send. */
  readonly refusals?: Readonly<Record<string, Refusal>>;
}

export interface Refusal {
  readonly kind: DestinationKind;
  readonly headers?: Record<string, string>;
}

export interface BrokerClient {
  /** `name` is unique, and has only lowercase letters, digits and hyphens, but for `nameEnding`. Creating it twice is harmless. */
  createDestination(name: string, kind: DestinationKind, partitions?: number): Promise<Destination>;
  /** Needed only where the user chooses a destination's name. */
  exists?(name: string): Promise<boolean>;
  close(): Promise<void>;
}

/**
 * - `open` stores every message.
 * - `size-limited` refuses a value of `oversizeBytes`, and stores small ones.
 * - `refusing` exists, and refuses a message that has no key.
 * - `unroutable` is a name that leads nowhere. `read` still shows what a broker made up a home for.
 * - `undeclared` has no exchange, and `forbidden` one that may not be written. Only `refusals` can ask for these.
 */
export type DestinationKind =
  'open' | 'size-limited' | 'refusing' | 'unroutable' | 'undeclared' | 'forbidden';

export interface Destination {
  /** What the adapter is told to send to. */
  readonly topic: string;
  readonly oversizeBytes?: number;
  /** Every message stored so far, in the broker's order. It consumes nothing. */
  read(): Promise<StoredMessage[]>;
  /** What has been committed since the last `readNew`, up to the end as of this call. It is cheap to poll. */
  readNew?(): Promise<StoredMessage[]>;
  /** Has the broker refuse larger messages from now on. Returns once it does. */
  limitSize?(bytes: number): Promise<void>;
  remove(): Promise<unknown>;
}

export interface StoredMessage {
  readonly key: Uint8Array | null;
  /** Null for a tombstone, which is not an empty value. */
  readonly value: Uint8Array | null;
  readonly headers: Readonly<Record<string, Uint8Array>>;
  readonly partition?: number;
  /** False for a message that the broker would forget on a restart, at the sender's wish. */
  readonly persistent?: boolean;
}

export type { Credentials };

export function addressOf(url: string, defaultPort: number): Address {
  const { hostname, port } = new URL(url);
  return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port) || defaultPort };
}

export function credentialsOf(url: string): Credentials | undefined {
  const { username, password } = new URL(url);
  if (!password) return undefined;
  return { username: decodeURIComponent(username), password: decodeURIComponent(password) };
}

/** The limit of a built-in broker's `size-limited` destination, where a destination can have one. */
export const SIZE_LIMIT_BYTES = 16 * 1024;
