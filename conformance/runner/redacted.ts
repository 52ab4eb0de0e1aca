import type { CheckResult } from '../../reports/model';

/** Passes every part of a result that may quote the subject through `redact`. */
export function redacted(result: CheckResult, redact: (text: string) => string): CheckResult {
  const { summary, reason, logTail, findings, timeline } = result;
  return {
    ...result,
    summary: summary && redact(summary),
    reason: reason && redact(reason),
    logTail: logTail && redact(logTail),
    findings: findings.map((one) => ({
      ...one,
      expected: redact(one.expected),
      observed: redact(one.observed),
      ...(one.exception && {
        exception: { message: redact(one.exception.message), stack: redact(one.exception.stack) },
      }),
    })),
    ...(result.story && { story: result.story.map(redact) }),
    timeline: timeline.map((entry) => ({ ...entry, text: redact(entry.text) })),
  };
}
