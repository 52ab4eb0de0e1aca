import { demand } from '../../harness/check';
import { encodingOf } from '../../harness/encoding-of';
import { TryAgain } from '../../harness/scope';
import { statusWord, TRAIT_REMEDY } from './r0-traits';
import { capabilities } from './scenario/needs';
import type { RelayCheck } from './scenario/scenario';
import { failures, type Failure } from './scenario/transcript';
import { awaitLease, awaitRetries } from './scripts/drain';
import { faultWrites, strandNew } from './scripts/interruptions';
import { passUntil, send, sendNew, sendsAgain } from './scripts/passes';

const ROWS_PER_ATTEMPT = 4;
/** Long enough that the length of a real pass is small beside it, and below any likely cap. */
const MEASURED_DELAY_MS = 5_000;

/** Names the shape of the delays after the first, second and third failure. */
function backoffShape(delaysMs: readonly (readonly number[])[], noiseMs: number): string {
  if (delaysMs.some((delays) => Math.max(...delays) - Math.min(...delays) > noiseMs)) return 'jittered';
  const [first = 0, second = 0, third = 0] = delaysMs.map((delays) => Math.min(...delays));
  const near = (actual: number, expected: number): boolean =>
    Math.abs(actual - expected) <= noiseMs + expected * 0.1;
  if (near(second, first) && near(third, first)) return 'constant';
  if (near(third, 2 * second - first)) return 'linear';
  return second > first && near(third, (second * second) / first) ? 'exponential' : 'other';
}

export const openTraitChecks: RelayCheck[] = [
  {
    id: 'relay/dead-blocks-aggregate',
    level: 'trait',
    rule: 'Whether the rows behind a DEAD row are sent (releases) or held (blocks).',
    remedy: TRAIT_REMEDY,
    async run(scenario) {
      const worker = await scenario.worker({ maxAttempts: 1 });
      const doomed = await sendNew(worker, 'doomed', { fails: Infinity });
      (await scenario.rows()).demand(doomed, 'be', 'DEAD', 'after its only attempt');
      const follower = await worker.commit('follower', { on: doomed });
      return { trait: (await sendsAgain(worker, [follower])) ? 'releases' : 'blocks' };
    },
  },
  {
    id: 'relay/reclaim-counts-as-attempt',
    level: 'trait',
    rule: 'Whether a claim that ran out uses up an attempt (counts) or not (does-not-count).',
    remedy: TRAIT_REMEDY,
    async run(scenario) {
      const worker = await scenario.worker({ ...scenario.leased(10), retryDelayMs: 600_000 });
      const event = await strandNew(worker, 'E', { fails: Infinity });
      await awaitLease(worker);
      await send(worker, [event], 'after the in-flight timeout');
      const count = (await scenario.rows()).of(event)?.attemptCount ?? 0;
      return { trait: count > 1 ? 'counts' : 'does-not-count' };
    },
  },
  {
    id: 'relay/rest-of-batch',
    level: 'trait',
    rule: 'What becomes of the rest of a batch after a store error: sent, left-in-flight or left-pending.',
    remedy: TRAIT_REMEDY,
    async run(scenario) {
      const worker = await scenario.worker();
      const events = await worker.commitSeveral('E', 3);
      await faultWrites(scenario, 'refuse', ['PUBLISHED', 'statement'], events);
      if (!(await passUntil(worker, (_, { sends }) => sends.length > 0, 'may throw')))
        scenario.giveUpOn(events, 'a committed event to be sent', 'no send in repeated passes');
      const rows = await scenario.rows();
      const unsent = events.filter((event) => scenario.sendsOf(event).length === 0);
      const fates = new Set(unsent.map((event) => `left-${statusWord(rows.status(event))}`));
      return { trait: [...fates].sort().join('-or-') || 'sent' };
    },
  },
  {
    id: 'relay/broker-error-text-in-log',
    level: 'trait',
    rule: 'Whether payload text that a broker quotes in its error reaches the log through the cause (reaches-log) or not (withheld).',
    remedy: TRAIT_REMEDY,
    needs: capabilities('failure-log'),
    async run(scenario) {
      const worker = await scenario.worker({ reporter: 'production' });
      scenario.mayLeak = true;
      const event = scenario.events.next('quoted');
      scenario.broker.fail(event, Infinity, `invalid record ${event.payload}`);
      await worker.append([event]);
      await send(worker, [event]);
      const log = (await worker.logLines()).join('\n');
      return { trait: encodingOf(event.marker, log) ? 'reaches-log' : 'withheld' };
    },
  },
  {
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
        await worker.commitSeveral(`R${round}-`, ROWS_PER_ATTEMPT, { fails: Infinity });
        await send(worker, all);
      }
      const isMeasured = ({ pass }: Failure): boolean => pass.settings.retryDelayMs === MEASURED_DELAY_MS;
      const measured = failures(scenario.transcript).filter(isMeasured);
      const delayOf = ({ nextAttemptAt = 0, pass }: Failure): number => nextAttemptAt - pass.startedAt;
      const delays = [1, 2, 3].map((n) => measured.filter(({ attempt }) => attempt === n).map(delayOf));
      const noiseMs = Math.max(...measured.map(({ pass }) => pass.endedAt - pass.startedAt)) + 5;
      const complete = delays.every((each) => each.length > 0);
      if (scenario.clock.kind === 'real' && (!complete || noiseMs > MEASURED_DELAY_MS / 4))
        throw new TryAgain('The machine was too slow: a pass was too slow to measure its delays.');
      const expected = 'rows that are FAILED after one, two and three attempts';
      demand(complete, expected, `${measured.length} FAILED rows`);
      return { trait: backoffShape(delays, noiseMs) };
    },
  },
];
