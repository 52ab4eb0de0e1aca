import { ts } from 'ts-morph';
import { bannedLibraries, buildTools, testToolPlumbing } from '../libraries';
import { corePackages } from '../manifest/core-packages';
import {
  brought,
  declared,
  DependencyTree,
  productionSections,
  type Dependency,
} from '../manifest/dependency-tree';
import { isAllowedLink } from '../project/allowed-sources';
import type { Codebase } from '../project/codebase';
import { namesMatcher } from '../project/globs';
import type { Package } from '../project/packages';
import { packageOfSpecifier, typedPackage } from '../project/paths';
import { violations, type Fault } from '../project/places';
import { descendants, propertyName } from '../project/syntax';
import { count, type Rule, type Violation } from '../rule';

interface Survey {
  readonly resolved: Set<string>;
  readonly missing: Set<string>;
}

export const coreManifest: Rule = {
  leftOut: (codebase) =>
    corePackages(codebase).length === 0 ? 'the core is not a package of its own' : undefined,

  judge(codebase) {
    const packages = corePackages(codebase);
    const survey: Survey = { resolved: new Set(), missing: new Set() };
    const found = packages.flatMap((core) => [
      ...outsideDependencies(codebase, core),
      ...bannedInTree(codebase, core, survey),
    ]);
    const missing = [...survey.missing].sort();
    return {
      violations: found,
      summary: `${count(packages.length, 'core manifest')} and ${count(survey.resolved.size, 'resolved package')} examined`,
      unseen:
        missing.length > 0
          ? `the dependencies of ${missing.join(', ')}, found neither installed nor in package-lock.json`
          : undefined,
    };
  },
};

function outsideDependencies(codebase: Codebase, core: Package): Violation[] {
  const isAllowed = namesMatcher(codebase.config.allowedImports);
  const files = codebase.coreFiles.filter((file) => codebase.packages.holding(file) === core);
  const imports = files.flatMap(codebase.sources.imports);
  const linked = imports
    .filter(isAllowedLink(codebase))
    .map(({ specifier = '' }) => packageOfSpecifier(specifier));
  const used = new Set([
    ...linked,
    ...imports.flatMap(({ target }) => (target.kind === 'package' ? target.name : [])),
  ]);
  if (codebase.resolver.optionsFor(files[0] ?? '').importHelpers) used.add('tslib');
  const allowedSubpaths = imports.flatMap(({ target, specifier = '' }) =>
    target.kind === 'package' && isAllowed(specifier) ? target.name : [],
  );
  const faults = declared(core.manifest, productionSections).flatMap((dependency): Fault | [] => {
    const { name, section } = dependency;
    const isUsed = used.has(typedPackage(name));
    const isListed = isAllowed(typedPackage(name)) || [...allowedSubpaths, ...linked].includes(name);
    if (corePackages(codebase).some(({ manifest }) => manifest.name === name) || (isUsed && isListed))
      return [];
    return {
      at: entry(codebase, core, dependency),
      identity: `declares ${name} in ${section}`,
      expected: 'the core package to declare no outside production dependency',
      observed: `${section} has ${name}${isUsed ? '' : ', which the core never imports'}`,
      fix: `Remove ${name}, or move it to the package of the adapter that needs it.`,
    };
  });
  return violations(codebase, faults);
}

function bannedInTree(codebase: Codebase, core: Package, survey: Survey): Violation[] {
  const { config } = codebase;
  const isBanned = namesMatcher(bannedLibraries, config.bannedLibraries);
  const isPlumbing = (name: string): boolean =>
    testToolPlumbing.includes(name) && !config.bannedLibraries?.includes(name);
  const isTool = namesMatcher(buildTools, config.buildTools);
  const tree = new DependencyTree(codebase.packages);
  return declared(core.manifest, [...productionSections, 'devDependencies']).flatMap((root) => {
    const forTests = root.section === 'devDependencies';
    const queue = [{ from: core, dependency: root, route: [root.name] }];
    const seen = new Set([core.directory]);
    const routes = new Map<string, string[]>();
    for (const { from, dependency, route } of queue) {
      if (forTests && (isTool(dependency.name) || (dependency !== root && isPlumbing(dependency.name))))
        continue;
      const found = tree.find(from, dependency);
      const banned = [dependency.name, found?.manifest.name ?? dependency.name].find((name) =>
        isBanned(name),
      );
      if (banned) routes.set(banned, routes.get(banned) ?? route);
      else if (!found && dependency.section !== 'optionalDependencies') survey.missing.add(dependency.name);
      if (banned || !found || seen.has(found.directory)) continue;
      seen.add(found.directory);
      survey.resolved.add(found.directory);
      queue.push(
        ...brought(found).map((next) => ({ from: found, dependency: next, route: [...route, next.name] })),
      );
    }
    return [...routes].flatMap(([name, route]) => {
      const through = route.length > 1 ? ` through ${root.name}` : '';
      const identity = `resolves ${name} for ${forTests ? 'tests' : 'production'}${through}`;
      const fault = {
        at: entry(codebase, core, root),
        identity,
        expected: 'no framework, logger or metrics library in what the core package resolves',
        observed: `it ${identity}`,
        fix: `Remove ${root.alias}${forTests ? ', or add it to buildTools if it only lints or builds' : ''}.`,
      };
      const hops = route.slice(1).map((next, at) => `${route[at] ?? ''} depends on ${next}`);
      return violations(codebase, [fault]).map((violation) => ({
        ...violation,
        chain: [...violation.chain, ...hops],
      }));
    });
  });
}

/** The line of package.json that declares the dependency. */
function entry(codebase: Codebase, { directory }: Package, { alias, section }: Dependency): ts.Node {
  const json = codebase.sources.parsed(`${directory}/package.json`);
  const named = (root: ts.Node, name: string): ts.Node =>
    descendants(root, ts.isPropertyAssignment).find((property) => propertyName(property.name) === name) ??
    root;
  return named(named(json, section), alias);
}
