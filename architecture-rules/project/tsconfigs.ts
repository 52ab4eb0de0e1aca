import path from 'node:path';
import { ts } from 'ts-morph';
import { ArchitectureConfigError } from '../config';
import { realPath } from './paths';

export interface Tsconfig {
  readonly file: string;
  readonly directory: string;
  readonly options: ts.CompilerOptions;
  readonly files: readonly string[];
}

/** Empty inputs, and options or values that another compiler version knows, change nothing that is judged. */
const harmless = new Set([18002, 18003, 5023, 5025, 6046]);
const missingFile = 6053;

/** The tsconfig and all that it references, each once. */
export function readTsconfigs(root: string): Tsconfig[] {
  const configs: Tsconfig[] = [];
  const files = new Set([configFile(root)]);
  for (const file of files) {
    const { options, fileNames, projectReferences = [] } = parse(file);
    configs.push({ file, directory: path.posix.dirname(file), options, files: fileNames });
    for (const reference of projectReferences) files.add(configFile(reference.path));
  }
  return configs;
}

function configFile(given: string): string {
  return ts.sys.directoryExists(given) ? realPath(given, 'tsconfig.json') : realPath(given);
}

function parse(file: string): ts.ParsedCommandLine {
  const refuse = (diagnostic?: ts.Diagnostic): never => {
    const cause = ts.flattenDiagnosticMessageText(diagnostic?.messageText, ' ');
    throw new ArchitectureConfigError(`The tsconfig ${file} cannot be used: ${cause}`);
  };
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: refuse };
  const parsed = ts.getParsedCommandLineOfConfigFile(file, undefined, host) ?? refuse();
  // A base from a package that is not installed, such as @tsconfig/node20, holds no paths of this project.
  const error = ts
    .getConfigFileParsingDiagnostics(parsed)
    .find(({ code }) => !harmless.has(code) && code !== missingFile);
  const lostBase = parsed.errors.find(
    ({ code, messageText }) =>
      code === missingFile && /'[./]/.test(ts.flattenDiagnosticMessageText(messageText, '')),
  );
  return error || lostBase ? refuse(error ?? lostBase) : parsed;
}
