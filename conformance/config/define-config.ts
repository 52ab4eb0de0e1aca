import type { ArchitectureConfig } from '../../architecture-rules/config';
import type { AdapterConfig } from '../checks/adapter/suite';
import type { BlackBoxConfig } from '../checks/black-box/config/black-box-config';
import type { ConsumerConfig } from '../checks/consumer/config';
import type { ContractsConfig } from '../checks/contracts/suite';
import type { RelayConfig } from '../checks/end-to-end/suite';
import type { TopicsConfig } from '../checks/topics/config';
import type { CommonConfig } from './config-schema';

/** Only the subjects that it names are checked. */
export interface Config extends CommonConfig {
  relay?: RelayConfig;
  adapters?: AdapterConfig[];
  architecture?: ArchitectureConfig;
  contracts?: ContractsConfig;
  blackBox?: BlackBoxConfig;
  consumer?: ConsumerConfig;
  topics?: TopicsConfig;
}

/** Gives a config its type. It is checked in full when a run reads it. */
export function defineConfig(config: Config): Config {
  return config;
}
