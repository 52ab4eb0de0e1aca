import type { CommonConfig } from './config-schema';

export interface Config extends CommonConfig {
  relay?: unknown;
}

/** Gives a config its type. It is checked in full when a run reads it. */
export function defineConfig(config: Config): Config {
  return config;
}
