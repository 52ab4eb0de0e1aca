import { demand } from '../../harness/check';
import { TryAgain } from '../../harness/scope';
import { failures, type Failure } from './scenario/transcript';
import type { RelayCheck } from './scenario/scenario';
import { TRAIT_REMEDY } from './r0-traits';
import { awaitRetries } from './scripts/drain';
import { send } from './scripts/passes';

const ROWS_PER_ATTEMPT = 4;
/** Long enough that the length of a real pass is small beside it, and below any likely cap. */
const MEASURED_DELAY_MS = 5_000;

/** Names the shape of the delays after the first, second and third failure. */
export function backoffShape(delaysMs: readonly (readonly number[])[], noiseMs: number): string {
  if (delaysMs.some((delays) => Math.max(...delays) - Math.min(...delays) > noiseMs)) return 'jittered';
  const [first = 0, second = 0, third = 0] = delaysMs.map((delays) => Math.min(...delays));
  const near = (actual: number, expected: number): boolean =>
    Math.abs(actual - expected) <= noiseMs + expected * 0.1;
  if (near(second, first) && near(third, first)) return 'constant';
  if (near(third, 2 * second - first)) return 'linear';
  return second > first && near(third, (second * second) / first) ? 'exponential' : 'other';
}

export const backoffShapeCheck: RelayCheck = {
  id: 'relay/backoff-shape',
  level: 'trait',
  rule: 'How the first three retry delays grow: constant, linear, exponential, jittered or other.',
  remedy: TRAIT_REMEDY,
  async run(scenario) {
    const worker = await scenario.worker({ maxAttempts: 50, batchSize: 3 * ROWS_PER_ATTEMPT });
    const { all } = scenario.events;
    // Rows are brought to different attempts with short delays, and then all fail once with a long one.
    for (const round of [1, 2, 3]) {
      await awaitRetries(scenario);
      if (round === 3) await worker.restart({ retryDelayMs: MEASURED_DELAY_MS });
      const events = scenario.events.several(`R${round}-`, ROWS_PER_ATTEMPT);
      for (const event of events) scenario.broker.fail(event);
      await worker.append(events);
      await send(scenario, worker, all);
    }
    const measured = failures(scenario.transcript).filter(
      ({ pass }) => pass.settings.retryDelayMs === MEASURED_DELAY_MS,
    );
    const delayOf = ({ nextAttemptAt = 0, pass }: Failure): number => nextAttemptAt - pass.startedAt;
    const delays = [1, 2, 3].map((attempt) =>
      measured.filter((failure) => failure.attempt === attempt).map(delayOf),
    );
    const noiseMs = Math.max(...measured.map(({ pass }) => pass.endedAt - pass.startedAt)) + 5;
    const complete = delays.every((each) => each.length > 0);
    if (scenario.clock.kind === 'real' && (!complete || noiseMs > MEASURED_DELAY_MS / 4))
      throw new TryAgain('The machine was too slow: a pass was too slow to measure its delays.');
    demand(
      complete,
      'rows that are FAILED after one, two and three attempts',
      `${measured.length} FAILED rows`,
    );
    return { trait: backoffShape(delays, noiseMs) };
  },
};
