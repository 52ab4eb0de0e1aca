import { HARMS } from './model';
import type { Certificate, CheckResult, Finding, Harm, RunReport, Shard, Status, SubjectInfo } from './model';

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

/** Lower is worse, and no harm comes last. */
export const harmRank = ({ harm }: { harm?: Harm }): number => (harm ? HARMS.indexOf(harm) : HARMS.length);

export const worstFirst = (findings: readonly Finding[]): Finding[] =>
  findings.toSorted((a, b) => harmRank(a) - harmRank(b));

export const harmsIn = (findings: readonly Finding[]): Harm[] =>
  HARMS.filter((harm) => findings.some((finding) => finding.harm === harm));

/** What keeps a pass from being a clean one, beside a check that did not run. */
function blemishes({ checks }: RunReport): string[] {
  const warned = checks.filter(({ status }) => status === 'warned').length;
  const waived = checks.flatMap(({ findings }) => findings.filter((one) => one.waived !== undefined));
  const harms = harmsIn(waived).join(', ');
  return [
    ...(waived.length > 0 ? [harms ? `waived harm (${harms})` : 'waived failures'] : []),
    ...(warned > 0 ? [warned > 1 ? `${warned} warnings` : '1 warning'] : []),
  ];
}

export function headline(report: RunReport): string {
  const { verdict, incomplete, exitCode, part } = report;
  if (part && exitCode === 0) return `NONE YET, ${partName(part)} awaits the merge`;
  const word = verdict.replace('-', ' ').toUpperCase() + (part ? ` in ${partName(part)}` : '');
  if (verdict !== 'passed') return incomplete ? `${word}, and incomplete` : word;
  const marks = blemishes(report).join(' and ');
  return [word, incomplete && 'but incomplete', marks && `with ${marks}`].filter(Boolean).join(', ');
}

/** Only a clean pass is green. */
export function tone(report: RunReport): Status {
  if (report.verdict === 'failed') return 'failed';
  return headline(report) === 'PASSED' ? 'passed' : 'warned';
}

export const STANDING_LIMITS = 'What no run shows is in docs/what-a-pass-means.md, in the package.';

/** The limits of this run. Checks that are left out for one reason share a line. */
export function limitLines({ unsupportedClaims }: RunReport): string[] {
  const reasonOf = ({ id, text }: { id: string; text: string }): string =>
    text.replace(`${id} is left out, `, '');
  return groupBy(unsupportedClaims, reasonOf).flatMap(([reason, claims]) =>
    claims.length > 1 && reason.startsWith('since ')
      ? `${claims.length} checks are left out, ${reason.slice(0, -1)}: ${claims.map(({ id }) => id).join(', ')}.`
      : claims.map(({ text }) => text),
  );
}

export function atMost(most: number, lines: readonly string[]): string[] {
  return lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more`] : [...lines];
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
  const finding = worstFirst(check.findings).find(({ waived }) => waived === undefined);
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

export const SERVICE_SOURCES = {
  url: 'by URL',
  testcontainers: 'in a container',
  local: 'as a local process',
};

/** What the run was made of, as labelled lines. */
export function evidence(report: RunReport): [string, string][] {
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
      `${name} ${version}, ${SERVICE_SOURCES[source]}`,
    ]),
    ['Suite', `${report.suite.name} ${report.suite.version}, profile ${report.profile}, seed ${report.seed}`],
  ];
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(item);
  }
  return [...groups];
}
