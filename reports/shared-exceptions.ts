import type { CheckResult, Finding } from './model';
import { oneLine } from './plain-text';
import { place } from './wording';

const leadOf = ({ findings }: CheckResult): Finding | undefined =>
  findings.find(({ waived }) => waived === undefined);

/** The same for checks that one exception fails, whatever ids and numbers its message holds. */
export function exceptionKey(check: CheckResult): string | undefined {
  const { exception, location } = leadOf(check) ?? {};
  if (!exception) return undefined;
  return `${exception.message.replace(/[\w-]*\d[\w-]*/g, '0')} ${location ? place(location) : ''}`;
}

/** Where one exception fails several checks, each check's own remedy would mislead, so all get the same Fix. */
export function withSharedFixes(checks: readonly CheckResult[]): CheckResult[] {
  return checks.map((check) => {
    const key = exceptionKey(check);
    const [first, ...others] = key === undefined ? [] : checks.filter((other) => exceptionKey(other) === key);
    const { exception, location } = (first && leadOf(first)) ?? {};
    if (!exception || others.length === 0) return check;
    const where = location ? `at ${place(location)}` : 'in your code';
    const fix = `Mend the exception ${where} first, which fails ${others.length + 1} checks: ${oneLine(exception.message, 120)}`;
    return {
      ...check,
      findings: check.findings.map((finding) => (finding.exception ? { ...finding, fix } : finding)),
    };
  });
}
