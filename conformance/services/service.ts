import type { ServiceInfo } from '../../reports/model';

export interface RunningService {
  /** Such as `postgres://user:secret@127.0.0.1:5432/postgres` or `kafka://127.0.0.1:9092`. */
  readonly url: string;
  readonly version: string;
  /** Of a `controlled` service. */
  readonly controls?: unknown;
  stop(): Promise<void>;
}

/** The three ways to have a service, tried in this order. */
export interface ServiceDefinition {
  /** Its key under `services` in the config. `OUTBOX_<NAME>_URL` and `OUTBOX_<NAME>_IMAGE` override. */
  readonly name: string;
  /** Fills in what a user's URL leaves to the environment. */
  completeUrl?(url: string): string;
  /** Proves that the service at a user's URL answers, and returns its version. */
  probe(url: string): Promise<string>;
  /** Checks act on its processes, so it belongs to one run and is never taken by URL. */
  readonly controlled?: boolean;
  readonly container?: {
    readonly image: string;
    /** The service whose image setting applies, where this one has none. */
    readonly imageOf?: string;
    start(image: string): Promise<RunningService>;
  };
  readonly local?: {
    /** What to install, as a phrase for the message that lists the options. */
    readonly needs: string;
    /** Throws `NotRun` when the programs cannot be had. */
    start(): Promise<RunningService>;
  };
}

export interface Service extends ServiceInfo {
  /** Of a container. */
  readonly image?: string;
  readonly url: string;
  readonly controls?: unknown;
}

export interface Services {
  /**
   * Starts the service on first use. Throws `NotRun` when there is no way to have it, and
   * `SetupError` when there is a way and it fails.
   */
  get(definition: ServiceDefinition): Promise<Service>;
}
