import path from 'node:path';
import { ArchitectureConfigError } from '../config';
import { allowedSources } from '../project/allowed-sources';
import type { Codebase } from '../project/codebase';
import { closure, memoizeWeakly } from '../project/memo';
import { ancestors } from '../project/paths';

/** The layer of each production file. An entry point, or a file outside the configured adapters, has none. */
export const layerMap = memoizeWeakly((codebase: Codebase): ReadonlyMap<string, string> => {
  const layers = new Map<string, string>();
  const rest = new Set<string>();
  for (const file of codebase.production()) {
    const layer = configuredLayer(codebase, file);
    if (layer) layers.set(file, layer);
    else if (!allowedSources(codebase).has(file)) rest.add(file);
  }
  if (codebase.config.adapters) return layers;
  // A `main.ts` above the composition root, or a script, may start it. Once a layer imports it, it is an adapter.
  const roots = [...codebase.selected.compositionRoot].map((file) => path.posix.dirname(file));
  const aboveRoot = new Set([...new Set(roots)].flatMap(ancestors));
  const mayBeEntry = (file: string): boolean => {
    const folder = path.posix.dirname(file);
    const own = codebase.packages.holding(file)?.directory ?? codebase.directory;
    const isTop = (at: string): boolean => aboveRoot.has(at) || at === own || at === `${own}/src`;
    const isScripts = (at: string): boolean =>
      /\/(bin|cli|scripts|tools|examples?|bench)$/.test(at) && isTop(path.posix.dirname(at));
    return (
      aboveRoot.has(folder) ||
      ancestors(folder).some((at) => at.startsWith(`${codebase.directory}/`) && isScripts(at))
    );
  };
  const inner = [...layers.keys(), ...[...rest].filter((file) => !mayBeEntry(file))];
  for (const file of closure(inner, codebase.sources.importedFiles))
    if (rest.has(file)) layers.set(file, 'adapters');
  return layers;
});

function configuredLayer(codebase: Codebase, file: string): string | undefined {
  if (codebase.inCore(file)) return 'core';
  for (const [name, files] of codebase.customLayers) if (files.has(file)) return name;
  if (codebase.inRoot(file)) return 'bootstrap';
  return codebase.selected.adapters.has(file) ? 'adapters' : undefined;
}

/** For each layer, the others that it may import. */
export function allowedEdges({ config }: Pick<Codebase, 'config'>): Map<string, readonly string[]> {
  const custom = Object.keys(config.layers ?? {});
  const edges = new Map<string, readonly string[]>([
    ...custom.map((name): [string, string[]] => [name, ['core']]),
    ['core', []],
    ['adapters', ['core']],
    ['bootstrap', ['core', 'adapters', ...custom]],
  ]);
  for (const [from, to] of Object.entries(config.edges ?? {})) {
    const unknown = [from, ...to].find((name) => !edges.has(name));
    if (unknown !== undefined) {
      throw new ArchitectureConfigError(
        `edges names the layer "${unknown}", but the layers are ${[...edges.keys()].join(', ')}`,
      );
    }
    edges.set(from, to);
  }
  return edges;
}
