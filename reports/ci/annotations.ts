import { createHash } from 'node:crypto';
import path from 'node:path';
import { causeFor, causesOf } from '../causes';
import type { CheckResult, Finding, RunReport } from '../model';
import { logText, plainCopy } from '../plain-text';
import { gates } from '../wording';

export interface Folders {
  /** The config's folder, which a finding's file is relative to. */
  project: string;
  /** The root of the checkout, which CI systems want paths relative to. */
  checkout: string;
}

export function checkoutFolder({ GITHUB_WORKSPACE, CI_PROJECT_DIR }: NodeJS.ProcessEnv): string {
  return GITHUB_WORKSPACE ?? CI_PROJECT_DIR ?? process.cwd();
}

interface Annotation extends NonNullable<Finding['location']> {
  check: CheckResult;
  identity: string;
  message: string;
}

function annotations(report: RunReport, folders: Folders): Annotation[] {
  const { checks } = plainCopy(report);
  const causes = causesOf(checks);
  return checks.flatMap((check) =>
    check.findings.flatMap(({ location, waived, key, expected, observed, fix, exception }) => {
      if (!location || waived !== undefined) return [];
      const file = path.relative(folders.checkout, path.resolve(folders.project, location.file));
      const stack = exception ? `\nStack: ${exception.stack}` : '';
      const remedy = fix ?? (exception && causeFor(check, causes)?.fix) ?? check.remedy;
      const message = `Expected: ${expected}\nObserved: ${observed}${stack}\nFix: ${remedy}`;
      const identity = `${check.id} ${key ?? `${file} ${observed}`}`;
      return [{ ...location, file: file.split(path.sep).join('/'), check, identity, message }];
    }),
  );
}

/** Workflow commands that GitHub Actions shows on the lines of a pull request. */
export function githubAnnotations(report: RunReport, folders: Folders): string {
  const data = (text: string): string => logText(text).replace(/[%\n]/g, encodeURIComponent);
  const property = (text: string): string => logText(text).replace(/[%\n:,]/g, encodeURIComponent);
  return annotations(report, folders)
    .map(({ check, file, line, column, message }) => {
      const where = `file=${property(file)},line=${line},col=${column},title=${property(check.id)}`;
      return `::${gates(check) ? 'error' : 'warning'} ${where}::${data(message)}\n`;
    })
    .join('');
}

/** GitLab's Code Quality report. A fingerprint survives moved lines, and no two are the same. */
export function gitlabCodeQuality(report: RunReport, folders: Folders): string {
  const seen = new Map<string, number>();
  const entries = annotations(report, folders).map(({ check, file, line, identity, message }) => {
    const occurrence = (seen.get(identity) ?? 0) + 1;
    seen.set(identity, occurrence);
    return {
      check_name: check.id,
      description: message,
      fingerprint: createHash('sha256').update(`${occurrence} ${identity}`).digest('hex'),
      severity: gates(check) ? 'blocker' : 'minor',
      location: { path: file, lines: { begin: line } },
    };
  });
  return `${JSON.stringify(entries, null, 2)}\n`;
}
