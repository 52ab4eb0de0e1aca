import {
  ArchitectureConfigError,
  type ArchitectureConfig as Config,
} from '../../../../architecture-rules/config';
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
export function leftOutOfJava(config: Config, id: string): string | undefined {
  if (id === 'architecture/report-construction') return 'a Java record cannot carry extra fields';
  const missing = KEYS_NEEDED[id]?.find((key) => !config[key]);
  return missing && `the config has no ${missing}`;
}

export function javaRequest(config: Config, directory: string, ids: readonly string[]) {
  const rules = ids.filter((id) => id !== MANIFEST && !leftOutOfJava(config, id));
  return requestFor(config, directory, rules);
}

/** One reading of the compiled classes, shared by the rules. Throws `ArchitectureConfigError` where the config does not fit. */
export async function inspectJava(config: Config, directory: string, ids: readonly string[]) {
  const request = javaRequest(config, directory, ids);
  const [answer] = (await ask([request])) as [Answer];
  return inspectionOf(config, directory, request, answer);
}

export function inspectionOf(config: Config, directory: string, request: JavaRequest, answer: Answer) {
  if (answer.error) throw new ArchitectureConfigError(answer.error);
  const sources = new JavaSources(directory, request.classes);
  /** Throws `LeftOut` where the classes show that the rule does not apply. */
  async function judge(id: string): Promise<Judgement> {
    if (id === MANIFEST) return judgeManifest(config, directory, answer.coreFolders);
    const verdict = answer.rules[id];
    if (!verdict) throw new Error(`The Java rules were not asked for ${id}`);
    const { faults, summary, unread, leftOut } = verdict;
    if (leftOut) throw new LeftOut(leftOut);
    const unseen =
      unread.length > 0 ? `${excerpt(unread.join(', '), 300)}, in no folder of classes` : undefined;
    return { violations: sources.violations(faults), summary, unseen };
  }
  return { judge, details: { language: 'Java', classes: String(answer.classes) } };
}
