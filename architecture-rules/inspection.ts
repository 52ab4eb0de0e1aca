import { ts } from 'ts-morph';
import type { RuleId } from './catalogue';
import type { ArchitectureConfig } from './config';
import { Codebase } from './project/codebase';
import type { Judgement } from './rule';
import { rules } from './rules';

/** One reading of a codebase, shared by the rules. Throws `ArchitectureConfigError` where the config does not fit. */
export class Inspection {
  private readonly codebase: Codebase;

  constructor(config: ArchitectureConfig, directory: string) {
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
