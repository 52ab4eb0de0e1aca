import { readFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { parse } from 'yaml';
import { errorMessage } from '../../support/error-message';
import { SetupError } from '../../support/errors';

const NOT_THE_PROJECTS = ['**/{node_modules,vendor,target,dist,venv}/**'];

/** Part of a document that anyone may have written. */
export type Tree = Readonly<Record<string, unknown>>;

export const treeOf = (value: unknown): Tree => (value && typeof value === 'object' ? (value as Tree) : {});
export const listOf = (value: unknown): unknown[] => [value ?? []].flat();
export const textOf = (value: unknown): string | undefined =>
  ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;

/** Windows PowerShell saves UTF-16. */
export function readText(file: string): string {
  const bytes = readFileSync(file);
  return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes).replaceAll('\r\n', '\n');
}

/** YAML or JSON. An error gives the place and not the line, which may hold a secret. */
export function readDocument(file: string): Tree {
  try {
    return treeOf(
      parse(readText(file), { merge: true, logLevel: 'error', uniqueKeys: false, maxAliasCount: 10_000 }),
    );
  } catch (error) {
    const cause = errorMessage(error).replace(/:?\n[^]*/, '');
    throw new SetupError(`${file} cannot be read, so nothing was written: ${cause}`);
  }
}

/** The nearest come first, and of those the shortest. */
export function findFiles(directory: string, patterns: readonly string[]): string[] {
  const depth = (file: string): number => file.split(path.sep).length;
  const options = {
    cwd: directory,
    absolute: true,
    deep: 6,
    ignore: NOT_THE_PROJECTS,
    caseSensitiveMatch: false,
  };
  return globSync(patterns, options).sort(
    (a, b) => depth(a) - depth(b) || a.length - b.length || a.localeCompare(b),
  );
}
