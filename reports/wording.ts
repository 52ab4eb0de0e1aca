import type { Certificate, CheckResult, Finding, RunReport, Shard, Status, SubjectInfo } from './model';

/** Most urgent first. */
export const STATUSES: readonly Status[] = ['failed', 'drifted', 'not-run', 'warned', 'waived', 'passed'];

export function gates({ status }: CheckResult): boolean {
  return status === 'failed' || status === 'drifted';
}

export function statusWord(status: Status): string {
  return status.replace('-', ' ');
}

export function partName({ index, total }: Shard): string {
  return `part ${index}/${total}`;
}

export function headline({ verdict, incomplete, exitCode, part }: RunReport): string {
  if (part && exitCode === 0) return `NONE YET, ${partName(part)} awaits the merge`;
  const word = verdict.replace('-', ' ').toUpperCase() + (part ? ` in ${partName(part)}` : '');
  if (!incomplete) return word;
  return `${word}, ${verdict === 'passed' ? 'but' : 'and'} incomplete`;
}

export function tally(checks: readonly CheckResult[]): [Status, number][] {
  return STATUSES.flatMap((status): [Status, number][] => {
    const { length } = checks.filter((check) => check.status === status);
    return length > 0 ? [[status, length]] : [];
  });
}

export function tallyText(checks: readonly CheckResult[]): string {
  const parts = tally(checks).map(([status, count]) => `${count} ${statusWord(status)}`);
  return parts.join(', ') || 'no checks';
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function place({ file, line, column }: NonNullable<Finding['location']>): string {
  return `${file}:${line}:${column}`;
}

export function subjectName({ kind, name }: SubjectInfo): string {
  return kind === name ? name : `${name} (${kind})`;
}

/** The one thing to say beside a check's id. */
export function gist(check: CheckResult): string {
  const finding = check.findings.find(({ waived }) => waived === undefined);
  if (finding) return `Expected ${finding.expected}; observed ${finding.observed}`;
  return check.reason ?? check.trait?.observed ?? check.summary ?? '';
}

/** What stands behind a result, as labelled lines: the faults that struck, and how long the suite watched. */
export function grounds({ faults = [], windows = [] }: CheckResult): [string, string][] {
  const struck = faults.map(({ text, strikes }) => `${text} (${strikes > 0 ? 'struck' : 'did not strike'})`);
  const watched = windows.map(({ what, ms }) => `${duration(ms)} for ${what}`);
  const lines: [string, string][] = [
    ['Faults', struck.join('\n')],
    ['Watched', watched.join('\n')],
  ];
  return lines.filter(([, text]) => text);
}

export function certifiedOn({
  broker,
  brokerVersion,
  scope,
}: Pick<Certificate, 'broker' | 'brokerVersion' | 'scope'>): string {
  return `${broker} ${brokerVersion}${scope ? `, for ${scope}` : ''}`;
}

/** What the run was made of, as labelled lines. */
export function evidence(report: RunReport): [string, string][] {
  const sources = { url: 'by URL', testcontainers: 'in a container', local: 'as a local process' };
  return [
    ...report.subjects.map((subject): [string, string] => [
      'Subject',
      [
        subjectName(subject),
        ...Object.entries(subject.details).map(([key, value]) => `${key}: ${value}`),
      ].join('; '),
    ]),
    ...(report.revision ? [['Revision', report.revision] satisfies [string, string]] : []),
    ...report.services.map(({ name, version, source }): [string, string] => [
      'Service',
      `${name} ${version}, ${sources[source]}`,
    ]),
    ['Suite', `${report.suite.name} ${report.suite.version}, profile ${report.profile}, seed ${report.seed}`],
  ];
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): [string, T[]][] {
  return [...new Set(items.map(keyOf))].map((key) => [key, items.filter((item) => keyOf(item) === key)]);
}
