import type { ServiceInfo } from '../../reports/model';
import { NotRun, SetupError } from '../support/errors';
import { errorMessage } from '../support/error-message';
import { containerRuntimeAnswers } from './containers';
import type { RunningService, Service, ServiceDefinition, Services } from './service';
import { withoutCredentials } from './without-credentials';

export interface ServiceSettings {
  readonly url?: string;
  readonly image?: string;
}

/** One that was given by URL is not the pool's to stop. */
type Server = Omit<RunningService, 'stop'> & Partial<RunningService>;

export const serviceVariable = (service: string, setting: keyof ServiceSettings): string =>
  `OUTBOX_${service}_${setting}`.toUpperCase().replaceAll('-', '_');

/** Gives each service once: by URL, else in a container, else as a local process. */
export class ServicePool implements Services {
  private readonly requests = new Map<string, Promise<Service>>();
  protected readonly used = new Map<string, Service>();
  private readonly running: Server[] = [];

  constructor(private readonly settings: Readonly<Record<string, ServiceSettings | undefined>> = {}) {}

  get(definition: ServiceDefinition): Promise<Service> {
    const request = this.requests.get(definition.name) ?? this.provide(definition);
    this.requests.set(definition.name, request);
    return request;
  }

  /** What the report says of each service. It has no URL, since a URL may hold a password. */
  started(): ServiceInfo[] {
    return [...this.used.values()]
      .map(({ url, image, controls, ...info }) => info)
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  /** `text` without these services' passwords. A subject is given the URLs, and may print them. */
  redact(text: string): string {
    return [...this.used.values()].reduce((safe, { url }) => withoutCredentials(safe, url), text);
  }

  /** Stops what this pool started, including what is still starting. */
  async stop(): Promise<void> {
    await Promise.allSettled(this.requests.values());
    this.requests.clear();
    const stops = this.running.splice(0).map(async (server) => server.stop?.());
    await Promise.allSettled(stops);
    await Promise.all(stops);
  }

  protected async provide(definition: ServiceDefinition): Promise<Service> {
    const { name, container, local } = definition;
    const written = this.setting(name, 'url');
    if (written) {
      const url = definition.completeUrl?.(written) ?? written;
      try {
        return this.record(name, 'url', { url, version: await definition.probe(url) });
      } catch (error) {
        const origin = this.settings[name]?.url ? `services.${name}.url` : serviceVariable(name, 'url');
        throw new SetupError(
          `Cannot use the ${name} that ${origin} names: ${withoutCredentials(errorMessage(error), url)}`,
        );
      }
    }
    if (container && (await containerRuntimeAnswers())) {
      const image =
        this.setting(name, 'image') ?? this.setting(container.imageOf ?? name, 'image') ?? container.image;
      const orByUrl = definition.controlled ? '' : `, or ${serviceVariable(name, 'url')} to a running server`;
      const service = await container.start(image).catch((error: unknown) => {
        throw new SetupError(
          `${name} did not start from the image ${image}: ${errorMessage(error)}\n` +
            `Set ${serviceVariable(name, 'image')} to another image${orByUrl}.`,
        );
      });
      return Object.assign(this.record(name, 'testcontainers', service), { image });
    }
    if (!local) throw unavailable(definition, 'no container runtime answered');
    const service = await local.start().catch((error: unknown) => {
      if (error instanceof NotRun) throw unavailable(definition, error.message);
      throw new SetupError(`${name} did not start as a local process: ${errorMessage(error)}`);
    });
    return this.record(name, 'local', service);
  }

  protected setting(name: string, key: keyof ServiceSettings): string | undefined {
    // CI systems pass an unset secret as an empty variable.
    return [this.settings[name]?.[key], process.env[serviceVariable(name, key)]]
      .map((value) => value?.trim())
      .find(Boolean);
  }

  private record(name: string, source: ServiceInfo['source'], server: Server): Service {
    const { version, url, controls } = server;
    const service = { name, source, version, url, ...(controls !== undefined && { controls }) };
    this.running.push(server);
    this.used.set(name, service);
    return service;
  }
}

function unavailable({ name, controlled, container, local }: ServiceDefinition, reason: string): NotRun {
  const options = [
    !controlled &&
      `set ${serviceVariable(name, 'url')} (or services.${name}.url in the config) to a running server`,
    container && 'start a container runtime such as Docker',
    local && `install ${local.needs}`,
  ];
  return new NotRun(`${name} is not available: ${reason}. Either ${options.filter(Boolean).join(', or ')}.`);
}
