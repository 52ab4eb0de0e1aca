import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { loadModule } from '../support/load-module';
import { SetupError } from '../support/errors';
import type { Project } from '../support/project';
import { errorMessage } from '../support/error-message';
import { readJsonFile } from './json-file';

const CONFIG_NAMES = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs', 'json'].map(
  (extension) => `outbox-conformance.config.${extension}`,
);

export interface LoadedConfig {
  /** Not validated yet. */
  config: unknown;
  project: Project;
}

/** The config files in a folder. More than one is a mistake. */
export function configsIn(directory: string): string[] {
  return CONFIG_NAMES.map((name) => path.join(directory, name)).filter((file) => existsSync(file));
}

function findConfig(given: string): string {
  const place = path.resolve(given);
  if (!existsSync(place))
    throw new SetupError(`${place}: no such config file. Check the path after --config.`);
  if (!statSync(place).isDirectory()) return place;
  const [found, ...others] = configsIn(place);
  if (found !== undefined && others.length === 0) return found;
  throw new SetupError(
    found === undefined
      ? `No outbox-conformance.config.ts, .js or .json in ${place}. Create one with "outbox-conformance init", or name one with --config.`
      : `${[found, ...others].join(' and ')} both exist. Keep one, or name one with --config.`,
  );
}

async function importConfig(file: string): Promise<unknown> {
  if (!/\.[cm]?[jt]s$/.test(file)) return readJsonFile(file);
  try {
    return await loadModule(file);
  } catch (error) {
    throw new SetupError(`${file} could not be loaded: ${errorMessage(error)}`);
  }
}

/** Reads a config file, or the one config in a folder. */
export async function loadConfig(fileOrFolder = '.'): Promise<LoadedConfig> {
  const configFile = findConfig(fileOrFolder);
  const project = { configFile, directory: path.dirname(configFile) };
  return { config: await importConfig(configFile), project };
}
