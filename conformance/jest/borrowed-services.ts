import { SERVICES } from '../config/service-definitions';
import type { Service, ServiceDefinition } from '../services/service';
import { ServicePool } from '../services/service-pool';
import { askKeeper, KEEPER_VARIABLE } from './service-keeper';

/** Takes services from the keeper where the Jest run has one, and otherwise starts its own. */
export class BorrowedServices extends ServicePool {
  protected override async provide(definition: ServiceDefinition): Promise<Service> {
    const { name } = definition;
    const socket = process.env[KEEPER_VARIABLE];
    if (!socket || this.setting(name, 'url') || definition.controlled || !SERVICES.includes(definition))
      return super.provide(definition);
    // A test file may have set variables that the keeper never saw.
    const service = await askKeeper(socket, { name, settings: { image: this.setting(name, 'image') } });
    this.used.set(name, service);
    return service;
  }
}
