import type { CheckResult } from '../reports/model';

export interface TimedCheck extends Pick<CheckResult, 'timeline' | 'durationMs'> {
  readonly startedAt: number;
}

type State = 'working' | 'waiting' | 'over';

/** A check waits from a fault on the wire until its end, or else until the last thing that it recorded. */
function stateAt(time: number, { startedAt, durationMs, timeline }: TimedCheck): State {
  const atMs = time - startedAt;
  if (atMs < 0 || atMs >= durationMs) return 'over';
  const fault = timeline.findLast((entry) => entry.lane === 'proxy' && entry.atMs <= atMs);
  const goesOn = timeline.some((entry) => entry.atMs > atMs);
  return fault && !fault.text.endsWith(' ends') && goesOn ? 'waiting' : 'working';
}

/** The time in which checks were running and all of them were waiting. Work beside a wait still counts as work. */
export function onlyWaitingMs(checks: readonly TimedCheck[]): number {
  const moments = checks
    .flatMap(({ startedAt, durationMs, timeline }) =>
      [0, durationMs, ...timeline.map(({ atMs }) => atMs)].map((atMs) => startedAt + atMs),
    )
    .sort((a, b) => a - b);
  return moments.reduce((total, from, index) => {
    const until = moments[index + 1] ?? from;
    const states = checks.map((check) => stateAt((from + until) / 2, check));
    return states.includes('waiting') && !states.includes('working') ? total + until - from : total;
  }, 0);
}
