import type { ServiceInfo } from '../../reports/model';
import type { CommonConfig } from '../config/config-schema';
import type { RunServices } from '../runner/run';
import { SERVICES } from '../config/service-definitions';
import type { Service, ServiceDefinition } from '../services/service';
import { ServicePool, serviceVariable, type ServiceSettings } from '../services/service-pool';
import { withoutCredentials } from '../services/without-credentials';
import { askKeeper, KEEPER_VARIABLE } from './service-keeper';

/** Takes services from the keeper where the Jest run has one, and otherwise starts its own. */
export class BorrowedServices implements RunServices {
  private readonly own: ServicePool;
  private readonly borrowed = new Map<string, Service>();

  constructor(private readonly settings: CommonConfig['services']) {
    this.own = new ServicePool(settings);
  }

  async get(definition: ServiceDefinition): Promise<Service> {
    const { name } = definition;
    const socket = process.env[KEEPER_VARIABLE];
    // A test file may have set variables that the keeper never saw.
    const setting = (key: keyof ServiceSettings): string | undefined =>
      [this.settings?.[name]?.[key], process.env[serviceVariable(name, key)]].find((value) => value?.trim());
    if (!socket || setting('url') || definition.controlled || !SERVICES.includes(definition))
      return this.own.get(definition);
    const service = await askKeeper(socket, { name, settings: { image: setting('image') } });
    this.borrowed.set(name, service);
    return service;
  }

  started(): ServiceInfo[] {
    return [...this.own.started(), ...[...this.borrowed.values()].map(({ url, ...info }) => info)];
  }

  redact(text: string): string {
    return [...this.borrowed.values()].reduce(
      (safe, { url }) => withoutCredentials(safe, url),
      this.own.redact(text),
    );
  }

  stop(): Promise<void> {
    return this.own.stop();
  }
}
