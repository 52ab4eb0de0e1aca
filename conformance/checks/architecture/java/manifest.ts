import { existsSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { ArchitectureConfig } from '../../../../architecture-rules/config';
import { namesMatcher } from '../../../../architecture-rules/project/globs';
import { count, type Judgement, type Violation } from '../../../../architecture-rules/rule';
import { place } from '../../../../reports/wording';
import { LeftOut } from '../../../harness/check';
import { dependenciesOf, moduleOf, type Module } from './builds';
import { bannedLibraries, bannedModules, buildTools } from './libraries';
import { isModule } from './request';

/** Bytecode cannot show an unused starter, so this asks the build. */
export async function judgeManifest(
  config: ArchitectureConfig,
  directory: string,
  coreFolders: readonly string[],
): Promise<Judgement> {
  const modules = coreFolders.flatMap((folder) => moduleOf(folder) ?? []);
  if (modules.length === 0) throw new LeftOut('the core is not a Gradle or Maven module of its own');
  const builds = await dependenciesOf(modules);
  const core = new Set([...builds.values()].map(({ name }) => name));
  const all = [...builds.values()].flatMap(({ resolved }) => resolved);
  const inProduction = new Set(all.filter(({ forTests }) => !forTests).map(({ route }) => route.at(-1)));
  const isAllowed = modulesMatcher(config.allowedImports);
  const isBanned = modulesMatcher(bannedLibraries, bannedModules, config.bannedLibraries);
  const isTool = modulesMatcher(buildTools, config.buildTools);
  const found = new Map<string, Violation>();
  for (const [module, { name: own, resolved }] of builds) {
    for (const { route, forTests } of resolved.toSorted((a, b) => Number(a.forTests) - Number(b.forTests))) {
      const [declared = '', name = ''] = [route[0], route.at(-1)];
      // Another core module answers for what it brings to production.
      if (core.has(name) || (core.has(declared) && inProduction.has(name))) continue;
      if (route.some(isTool) || route.slice(0, -1).some(isBanned)) continue;
      if (!isBanned(name) && (route.length > 1 || forTests || isAllowed(name))) continue;
      const violation = isBanned(name)
        ? {
            observed: `it resolves ${name} for ${forTests ? 'tests' : 'production'}${route.length > 1 ? ` through ${declared}` : ''}`,
            expected: 'no framework, logger or metrics library in what the core module resolves',
            fix: `Remove ${declared}${forTests ? ', or add it to buildTools if it only lints or builds' : ''}.`,
          }
        : {
            observed: `it declares ${name}`,
            expected: 'the core module to declare no outside production dependency',
            fix: `Move ${name} to the module of the adapter that needs it, or add it to allowedImports.`,
          };
      const key = `${own}: ${violation.observed.replace(/ for \w+/, '')}`;
      if (found.has(key)) continue;
      const location = declaration(module, declared, directory);
      const hops = route.slice(1).map((next, at) => `${route[at] ?? ''} depends on ${next}`);
      found.set(key, { key, location, chain: [`${place(location)} ${declared}`, ...hops], ...violation });
    }
  }
  const libraries = new Set(all.map(({ route }) => route.at(-1)));
  return {
    violations: [...found.values()],
    summary: `${count(modules.length, 'core module')} (${[...core].join(', ')}) and ${count(libraries.size, 'resolved dependency', 'resolved dependencies')} examined`,
  };
}

/** A package pattern stands for the groups of that name. */
function modulesMatcher(...lists: (readonly string[] | undefined)[]): (name: string) => boolean {
  const ofGroup = (group: string): string[] => [`${group}:*`, `${group}.*:*`];
  const names = lists.flatMap((list) => list ?? []);
  const globs = names.flatMap((name) => (isModule(name) ? name : ofGroup(name.replace(/\.\.$/, ''))));
  const matches = namesMatcher(globs);
  return (name) => matches(name);
}

/** The line that names the artifact, in the module's build file or the root's. A version catalogue spells it with dots. */
function declaration({ buildFile, root }: Module, name: string, directory: string): Violation['location'] {
  const artifact = name.replace(/.*:/, '').replaceAll(/\W/g, '\\W');
  const mention = new RegExp(`(?<![\\w-])${artifact}(?![\\w-])`);
  const inherited = ['pom.xml', 'build.gradle', 'build.gradle.kts'].map((file) => path.join(root, file));
  const places = [buildFile, ...inherited.filter((file) => existsSync(file))].flatMap((file) =>
    readFileSync(file, 'utf8')
      .split('\n')
      .flatMap((text, at) =>
        mention.test(text) && !/^\s*(\/\/|<!--|<module>|<groupId>[^<]*<\/groupId>\s*$)/.test(text)
          ? { file, line: at + 1, column: text.search(/\S/) + 1 }
          : [],
      ),
  );
  const { file, line, column } = places[0] ?? { file: buildFile, line: 1, column: 1 };
  return { file: path.relative(realpathSync(directory), file), line, column };
}
