import { ArchitectureConfigError, type ArchitectureConfig } from '../../../../architecture-rules/config';
import type { Judgement } from '../../../../architecture-rules/rule';
import { LeftOut } from '../../../harness/check';
import { excerpt } from '../../../support/excerpt';
import { ask, type Answer } from './engine';
import { judgeManifest } from './manifest';
import { requestFor, type JavaRequest } from './request';
import { JavaSources } from './sources';

const MANIFEST = 'architecture/core-manifest';

const KEYS_NEEDED: Record<string, readonly ('reportType' | 'reportPort')[] | undefined> = {
  'architecture/report-shape': ['reportType'],
  'architecture/report-port': ['reportType', 'reportPort'],
  'architecture/no-noop-binding': ['reportPort'],
  'architecture/single-reporter': ['reportPort'],
  'architecture/relay-not-a-bean': ['reportPort'],
};

/** Why the config alone rules a rule out, if it does. */
export function leftOutOfJava(config: ArchitectureConfig, id: string): string | undefined {
  if (id === 'architecture/report-construction') return 'a Java record cannot carry extra fields';
  const missing = KEYS_NEEDED[id]?.find((key) => !config[key]);
  return missing && `the config has no ${missing}`;
}

export function javaRequest(
  config: ArchitectureConfig,
  directory: string,
  ids: readonly string[],
): JavaRequest {
  return requestFor(
    config,
    directory,
    ids.filter((id) => id !== MANIFEST && !leftOutOfJava(config, id)),
  );
}

/** One reading of the compiled classes, shared by the rules. Throws `ArchitectureConfigError` where the config does not fit. */
export class JavaInspection {
  private readonly sources: JavaSources;

  static async open(
    config: ArchitectureConfig,
    directory: string,
    ids: readonly string[],
  ): Promise<JavaInspection> {
    const request = javaRequest(config, directory, ids);
    const [answer] = (await ask([request])) as [Answer];
    return new JavaInspection(config, directory, request, answer);
  }

  constructor(
    private readonly config: ArchitectureConfig,
    private readonly directory: string,
    request: JavaRequest,
    private readonly answer: Answer,
  ) {
    if (answer.error) throw new ArchitectureConfigError(answer.error);
    this.sources = new JavaSources(directory, request.classes);
  }

  get details(): Record<string, string> {
    return { language: 'Java', classes: String(this.answer.classes) };
  }

  /** Throws `LeftOut` where the classes show that the rule does not apply. */
  async judge(id: string): Promise<Judgement> {
    if (id === MANIFEST) return judgeManifest(this.config, this.directory, this.answer.coreFolders);
    const verdict = this.answer.rules[id];
    if (!verdict) throw new Error(`The Java rules were not asked for ${id}`);
    if (verdict.leftOut) throw new LeftOut(verdict.leftOut);
    const { faults, summary, unread } = verdict;
    const unseen =
      unread.length > 0 ? `${excerpt(unread.join(', '), 300)}, in no folder of classes` : undefined;
    return { violations: this.sources.violations(faults), summary, unseen };
  }
}
