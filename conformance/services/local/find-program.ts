import path from 'node:path';
import which from 'which';

/** The program's path, looked for on PATH and then in `directories`. */
export function findProgram(name: string, directories: readonly string[] = []): string | undefined {
  const searched = [process.env.PATH, ...directories].join(path.delimiter);
  return which.sync(name, { path: searched, nothrow: true }) ?? undefined;
}
