import path from 'node:path';
import { errorMessage } from './error-message';
import { SetupError } from './errors';
import { loadModule } from './load-module';
import type { Project } from './project';

/** A function from the config. JSON cannot hold one, so a text names a module that exports it. */
export async function loadFunction<T>(
  given: T | string | undefined,
  project: Project,
  key: string,
): Promise<T | undefined> {
  const refuse = (problem: string): never => {
    throw new SetupError(`${project.configFile}: ${key} ${problem}`);
  };
  const loaded =
    typeof given === 'string'
      ? await loadModule(path.resolve(project.directory, given)).catch((error: unknown) =>
          refuse(`did not load: ${errorMessage(error)}`),
        )
      : given;
  if (given === undefined || typeof loaded === 'function') return loaded as T | undefined;
  return refuse('must be a function, or the path of a module whose default export is one.');
}
