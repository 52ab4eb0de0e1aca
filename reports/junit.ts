import { create } from 'xmlbuilder';
import { causeFor, causesOf } from './causes';
import { causeLines, causeTexts, failureText, labelled } from './failure-text';
import type { Cause, CheckResult, RunReport } from './model';
import { oneLine, plainCopy } from './plain-text';
import { evidence, gates, gist, grounds, groupBy, headline, statusWord } from './wording';

interface TestCase {
  suite: string;
  name: string;
  ms: number;
  mark?: 'failure' | 'error' | 'skipped';
  type?: string;
  message: string;
  body: string;
}

/** Only a pass is a bare test case, and the file is red exactly when the exit code is not 0. */
function markOf(check: CheckResult, report: RunReport): TestCase['mark'] {
  if (gates(check)) return 'failure';
  if (check.status === 'not-run' && report.exitCode === 2) return 'error';
  return check.status === 'passed' ? undefined : 'skipped';
}

function passText(check: CheckResult): string {
  const lines = grounds(check).flatMap(([label, text]) => labelled(label, text));
  return [check.rule, gist(check), ...lines].filter(Boolean).join('\n');
}

/** A test view shows each case alone, so each names its cause. */
function failureBody(check: CheckResult, causes: readonly Cause[]): string {
  const cause = causeFor(check, causes);
  const shared = cause && cause.checks.length > 1 ? causeLines(causes)[causes.indexOf(cause)] : undefined;
  return [failureText(check, cause), ...labelled('Cause', shared)].join('\n');
}

function testCases(report: RunReport): TestCase[] {
  const causes = causesOf(report.checks);
  const problems = report.problems.map((problem, index): TestCase => ({
    suite: 'run',
    name: `run/problem-${index + 1}`,
    ms: 0,
    mark: 'error',
    type: 'no-verdict',
    message: problem,
    body: problem,
  }));
  const checks = report.checks.map((check): TestCase => ({
    suite: check.id.replace(/\/.*/s, ''),
    name: check.id,
    ms: check.durationMs,
    mark: markOf(check, report),
    type: check.status,
    message: `${statusWord(check.status)}: ${gist(check)}`,
    body: check.status === 'passed' ? passText(check) : failureBody(check, causes),
  }));
  return [...problems, ...checks];
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);
const count = (cases: TestCase[], mark: TestCase['mark']): number =>
  cases.filter((one) => one.mark === mark).length;
const totals = (cases: TestCase[]): object => ({
  tests: cases.length,
  failures: count(cases, 'failure'),
  errors: count(cases, 'error'),
});

export function junitXml(raw: RunReport): string {
  const report = plainCopy(raw);
  const cases = testCases(report);
  const properties = [['Verdict', headline(report)], ...evidence(report)];
  const root = create('testsuites', { version: '1.0', encoding: 'UTF-8' }).att({
    name: `${report.suite.name}: ${headline(report)}`,
    ...totals(cases),
    time: seconds(report.durationMs),
  });
  // The causes are no test cases, so that the counts stay those of the checks.
  const causes = causeTexts(report.checks).map(({ text }) => text);
  if (causes.length > 0)
    root
      .ele('testsuite', { name: 'causes', ...totals([]), skipped: 0, time: seconds(0) })
      .ele('system-out')
      .txt(causes.join('\n\n'));
  for (const [name, own] of groupBy(cases, ({ suite }) => suite)) {
    const suite = root.ele('testsuite', {
      name,
      ...totals(own),
      skipped: count(own, 'skipped'),
      time: seconds(own.reduce((sum, { ms }) => sum + ms, 0)),
      timestamp: report.startedAt,
    });
    const list = suite.ele('properties');
    for (const [label = '', value] of properties) list.ele('property', { name: label.toLowerCase(), value });
    for (const { name: id, ms, mark, type, message, body } of own) {
      const testCase = suite.ele('testcase', { name: id, classname: name, time: seconds(ms) });
      testCase.ele(mark ?? 'system-out', mark ? { type, message: oneLine(message, 500) } : {}).txt(body);
    }
  }
  return `${root.end({ pretty: true })}\n`;
}
