export const ADAPTER_PROTOCOL_VERSION = 1;

export interface Credentials {
  readonly username: string;
  readonly password: string;
}

export interface AdapterSettings {
  host: string;
  port: number;
  /** Bounds one request. An adapter may retry, and has ten times this to settle a send. */
  timeoutMs: number;
  /** Given only when the adapter's config asks for it. */
  credentials?: Credentials;
}

export interface AdapterMessage {
  topic: string;
  key: Uint8Array | null;
  value: Uint8Array;
  headers: Record<string, string>;
}

export interface Adapter {
  readonly brokerId: string;
  /** Resolves only once the broker has acknowledged the message. */
  send(message: AdapterMessage): Promise<unknown>;
  /** Leave it out if your sender has none. The checks of closing are then left out. */
  close?(): Promise<unknown>;
}

/** What a `close` request reaches: the sender's own close, only the framework that owns its client, or nothing. */
export const CLOSERS = ['sender', 'container', 'nothing'] as const;
export type Closer = (typeof CLOSERS)[number];

/** The default export of an adapter module. */
export type AdapterFactory = (settings: AdapterSettings) => Adapter | Promise<Adapter>;
