import { DriverFault } from '../../../driver/driver-fault';
import { Mismatch, NotRun } from '../../../harness/check';
import { TryAgain } from '../../../harness/scope';
import { judge } from '../judges/judge';
import { leaseRespected } from '../judges/sends';
import { seconds } from '../scenario/instant';
import type { RelayCheck, Scenario } from '../scenario/scenario';
import { awaitLease } from '../scripts/drain';
import { strand } from '../scripts/interruptions';
import { runDry, send } from '../scripts/passes';

const EAST = 'Pacific/Kiritimati';
const WEST = 'Pacific/Pago_Pago';

/** Judged by sends alone: `rowsQuery` may show a local time that only the relay reads correctly. */
async function keepsLengths(scenario: Scenario, processZone: string, databaseZone: string): Promise<void> {
  const { clock } = scenario;
  const { leaseMs } = clock.durations;
  const retryDelayMs = leaseMs / 2;
  const zones = `with the process in ${processZone} and the database in ${databaseZone}`;
  await scenario.database.setDefault('timezone', databaseZone);
  const settings = { maxAttempts: 20, retryDelayMs, inFlightTimeoutMs: leaseMs };
  const worker = await scenario.worker(settings, { env: { TZ: processZone } });
  const failing = await worker.commitSeveral('retried', 6, { fails: 1 });
  const failedFrom = clock.now();
  await send(worker, failing, zones);
  const failedBy = clock.now();
  await runDry(worker);
  if (failing.every((event) => scenario.sendsOf(event).length > 1)) {
    const waitedMs = clock.now() - failedFrom;
    if (waitedMs > retryDelayMs / 4)
      throw new TryAgain('The machine was too slow: the retries were due before they could be probed.');
    const expected = `a retry delay near ${seconds(retryDelayMs)} ${zones}`;
    throw new Mismatch({ expected, observed: `every row was sent again within ${seconds(waitedMs)}` });
  }
  await clock.goPast(failedBy + retryDelayMs * (clock.kind === 'real' ? 2 : 4));
  const unsent = failing.filter((event) => scenario.sendsOf(event).length === 1);
  await send(worker, unsent, `well after the retry delay ${zones}`);

  const stranded = await worker.commit('stranded');
  const claim = await strand(worker, stranded);
  await runDry(worker);
  const { transcript } = scenario;
  // Rows that other zones left behind are not this trial's concern.
  const passes = transcript.passes
    .slice(transcript.passes.indexOf(claim))
    .map((pass) => ({ ...pass, sends: pass.sends.filter(({ event }) => event === stranded) }));
  judge({ transcript: { ...transcript, passes } }, leaseRespected);
  await awaitLease(worker);
  if (scenario.sendsOf(stranded).length === 1)
    await send(worker, [stranded], `after the in-flight timeout ${zones}`);
}

async function breachIn(...trial: Parameters<typeof keepsLengths>): Promise<Mismatch | undefined> {
  const [scenario] = trial;
  try {
    await keepsLengths(...trial);
    return undefined;
  } catch (error) {
    // A row that is hours late is not lost, and its own times cannot say when it is due.
    scenario.overdue.clear();
    if (error instanceof Mismatch && !(error instanceof DriverFault)) return error;
    throw error;
  }
}

/** Tries further pairs of zones: a breach goes away once the two parties that disagree are in the same one. */
async function whoDisagrees(scenario: Scenario, processZone: string, databaseZone: string): Promise<string> {
  const process = `the process, in ${processZone},`;
  const database = `the database session, in ${databaseZone},`;
  if (!(await breachIn(scenario, processZone, processZone)))
    return `${process} and ${database} disagree: with both in one zone the lengths are right`;
  if (!(await breachIn(scenario, processZone, 'UTC')))
    return `${database} disagrees with times that are kept in UTC: with the database in UTC the lengths are right`;
  if (!(await breachIn(scenario, 'UTC', 'UTC')))
    return `${process} disagrees with times that are kept in UTC: with both in UTC the lengths are right`;
  return 'the lengths are wrong with both in UTC too, so the zones are not the cause';
}

export const timeZoneCheck: RelayCheck = {
  id: 'relay/time-zones',
  level: 'hardening',
  rule: 'Delays and timeouts keep their length when the process and the database are in opposite time zones.',
  remedy: 'Use timestamptz and instants, or UTC on both sides.',
  async run(scenario) {
    for (const processZone of [EAST, WEST]) {
      const databaseZone = processZone === EAST ? WEST : EAST;
      const [finding] = (await breachIn(scenario, processZone, databaseZone))?.findings ?? [];
      if (!finding) continue;
      const cause = await whoDisagrees(scenario, processZone, databaseZone).catch((error: unknown) => {
        if (error instanceof NotRun)
          return `the process was in ${processZone} and the database in ${databaseZone}`;
        throw error;
      });
      throw new Mismatch({ ...finding, observed: `${finding.observed}; ${cause}` });
    }
  },
};
