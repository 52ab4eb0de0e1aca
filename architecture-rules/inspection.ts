import { existsSync } from 'node:fs';
import path from 'node:path';
import { ts } from 'ts-morph';
import type { RuleId } from './catalogue';
import { ArchitectureConfigError, type ArchitectureConfig } from './config';
import { Codebase } from './project/codebase';
import type { Judgement } from './rule';
import { rules } from './rules';

/** One reading of a codebase, shared by the rules. Throws `ArchitectureConfigError` where the config does not fit. */
export class Inspection {
  private readonly codebase: Codebase;

  constructor(config: ArchitectureConfig, directory: string) {
    refuseJava(config, directory);
    this.codebase = new Codebase(config, directory);
  }

  get details(): Record<string, string> {
    return { typescript: ts.version, files: String(this.codebase.listed.length) };
  }

  /** Why the rule does not apply to this codebase, if it does not. */
  leftOut(id: RuleId): string | undefined {
    return rules[id].leftOut?.(this.codebase);
  }

  judge(id: RuleId): Judgement {
    return rules[id].judge(this.codebase);
  }
}

function refuseJava(
  { classes, core, tsconfig = 'tsconfig.json' }: ArchitectureConfig,
  directory: string,
): void {
  if (classes) {
    throw new ArchitectureConfigError(
      'classes selects the Java rules, which run through the command, registerChecks or JUnit, and not through this function',
    );
  }
  const has = (file: string): boolean => existsSync(path.resolve(directory, file));
  const builds = ['pom.xml', 'build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];
  const namesJava = core.some((glob) => /\w\.\.$|\.java$|src\/main\/java/.test(glob));
  if (namesJava || (!has(tsconfig) && builds.some(has))) {
    throw new ArchitectureConfigError(
      'This looks like a Java project. Set classes to its folders of compiled classes, such as */build/classes/java/main, and give core and compositionRoot package patterns, such as com.acme.core..',
    );
  }
}
