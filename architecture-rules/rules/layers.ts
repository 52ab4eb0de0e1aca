import path from 'node:path';
import { ts } from 'ts-morph';
import { allowedEdges, layerMap } from '../layers/layer-map';
import type { Codebase } from '../project/codebase';
import { isSource } from '../project/paths';
import { violations, type Fault } from '../project/places';
import type { Import } from '../project/sources';
import { constantText } from '../project/syntax';
import { count, type Rule } from '../rule';

export const layers: Rule = {
  judge(codebase) {
    const layerOf = layerMap(codebase);
    const edges = allowedEdges(codebase);
    const faults: Fault[] = [];
    let examined = 0;
    let computed = 0;
    for (const [file, layer] of layerOf) {
      const allowed = edges.get(layer) ?? [];
      // A file that belongs to no layer must not launder an import, so the search goes on through it.
      const routes = new Map<string, Import[]>([[file, []]]);
      for (const [at, route] of routes) {
        for (const found of codebase.sources.imports(at)) {
          examined++;
          if (found.specifier === undefined) computed++;
          for (const target of reachedFiles(codebase, found)) {
            const other = layerOf.get(target);
            const via = [...route, found];
            if (other === undefined) routes.set(target, routes.get(target) ?? via);
            if (other === undefined || other === layer || allowed.includes(other)) continue;
            faults.push({
              at: route[0] ?? found,
              via,
              identity: `imports ${codebase.relative(target)}`,
              expected: `${layer} to import ${allowed.length > 0 ? `only ${allowed.join(', ')}` : 'no other layer'}`,
              observed: `${found.route} leads from ${layer} to ${other}: ${codebase.relative(target)}`,
              fix: `Pass the value in, or move it to a layer that ${layer} may import. If this file is wiring, add it to compositionRoot.`,
            });
          }
        }
      }
    }
    return {
      violations: violations(codebase, faults),
      summary: `${count(layerOf.size, 'file')} in ${count(new Set(layerOf.values()).size, 'layer')} and ${count(examined, 'module reference')} examined`,
      unseen: computed > 0 ? `the targets of ${count(computed, 'import')} computed at run time` : undefined,
    };
  },
};

/** The file that an import names or, for `../folder/${name}`, every file that it could name. */
function reachedFiles(codebase: Codebase, { target, specifier, node, from }: Import): string[] {
  if (target.kind === 'file') return isSource(target.file) ? [target.file] : [];
  const prefix = specifier === undefined && node ? knownPrefix(node) : '';
  if (!/^\.\.?\/.*[^./]/.test(prefix)) return [];
  const start = path.posix.join(path.posix.dirname(from), prefix);
  return [...codebase.production()].filter((file) => file.startsWith(start));
}

function knownPrefix(node: ts.Node): string {
  if (ts.isTemplateExpression(node)) return node.head.text;
  return ts.isBinaryExpression(node) ? (constantText(node.left) ?? knownPrefix(node.left)) : '';
}
