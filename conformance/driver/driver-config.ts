import { existsSync } from 'node:fs';
import path from 'node:path';
import { SetupError } from '../support/errors';
import type { Project } from '../support/project';
import { packageFile } from '../support/package-file';
import type { WorkerOptions } from './worker';

/** How a subject's process is started: exactly one of `module` and `command`. */
export interface DriverConfig {
  module?: string;
  command?: string[];
  /** Added to the process's environment. */
  env?: Record<string, string>;
  /** How long the process may take to connect, and to answer `start`. */
  startTimeoutMs?: number;
  /** How long any other request may take. */
  requestTimeoutMs?: number;
}

const timeout = { type: 'integer', minimum: 100, maximum: 3_600_000 };

/** The JSON Schema `properties` of `DriverConfig`. */
export const DRIVER_CONFIG_PROPERTIES = {
  module: { type: 'string', minLength: 1 },
  command: { type: 'array', minItems: 1, items: { type: 'string' } },
  env: { type: 'object', additionalProperties: { type: 'string' } },
  startTimeoutMs: timeout,
  requestTimeoutMs: timeout,
};

const MODULE_HOST = packageFile('dist', 'conformance', 'driver', 'module-host.js');

/** `key` names the config entry in errors. A module runs in `host`, which gets its path as an argument. */
export function workerOptions(
  config: DriverConfig,
  project: Project,
  key: string,
  host = MODULE_HOST,
): WorkerOptions {
  const { module, command, env, startTimeoutMs, requestTimeoutMs } = config;
  const refuse = (problem: string): SetupError => new SetupError(`${project.configFile}: ${key}${problem}`);
  const common = { cwd: project.directory, env, startTimeoutMs, requestTimeoutMs };
  if (module !== undefined && command) throw refuse(' has both "module" and "command". Remove one.');
  if (command) {
    if (!command[0]?.trim())
      throw refuse('.command must begin with a program, as in ["java", "-jar", "driver.jar"].');
    return { ...common, command };
  }
  if (module === undefined)
    throw refuse(' needs "module" (a file) or "command" (a program and its arguments).');
  const file = path.resolve(project.directory, module);
  if (!existsSync(file))
    throw refuse(`.module names ${file}, which does not exist. Paths are relative to the config.`);
  return { ...common, command: [process.execPath, host, file] };
}
