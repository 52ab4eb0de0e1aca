import { demand, Mismatch } from '../../../harness/check';
import { ageRows } from '../../../harness/database/age-rows';
import { judge } from '../judges/judge';
import { diesOnLastAttempt } from '../judges/outcomes';
import { withinBatch } from '../judges/sends';
import type { RelayCheck } from '../scenario/scenario';
import { reject } from '../scenario/scripted-broker';
import { proxiedWorker } from '../scripts/connections';
import { deliver, deliverDespiteErrors } from '../scripts/drain';
import { strandNew } from '../scripts/interruptions';
import { passUntil, runDry, sendNew } from '../scripts/passes';

const BACKLOG = 5_000;
const APPEND_SIZE = 500;
const BATCH_SIZE = 3;
const BUSY_PASSES = 2;
/** A relay may read well past its batch to find rows that it can send. */
const MOST_ROWS_READ = BACKLOG / 2;
const OUTAGE_SENDS = 250;
const AGE_DAYS = 45;

export const backlogChecks: RelayCheck[] = [
  {
    id: 'relay/large-backlog',
    level: 'hardening',
    rule: 'Behind 5,000 rows that the statistics know nothing of, passes go on, keep their batch size, and do not read the backlog.',
    remedy:
      'Put the LIMIT in the query, in a materialized CTE where an UPDATE uses it, and index the columns that the claim and the gate test.',
    async run(scenario) {
      const { worker, proxy } = await proxiedWorker(scenario, { batchSize: BATCH_SIZE });
      const early = await worker.commitSeveral('early', BATCH_SIZE);
      await deliver(worker, early);
      await scenario.database.query('ANALYZE');
      scenario.leavesBacklog = true;
      const nth = (n: number) => scenario.events.next(`E${n}`, { micros: n * 1_000 });
      for (let count = 0; count < BACKLOG; count += APPEND_SIZE)
        await worker.append(Array.from({ length: APPEND_SIZE }, (_, index) => nth(count + index)));

      const { sends, passes } = scenario.transcript;
      const seen = scenario.scope.faults.arm('circumstance', 'statements that meet the backlog', {
        hint: "The relay's traffic could not be read. Turn off its own TLS in the driver.",
      });
      let rowsRead = 0;
      proxy.intercept({
        after(_trip, { returnedRows }) {
          seen.strike();
          rowsRead += returnedRows;
          return undefined;
        },
      });
      for (let round = 0; round < BUSY_PASSES; round += 1) {
        const earlier = sends.length;
        // A pass that took the whole backlog would go on for minutes.
        scenario.broker.beforeEach = () => {
          const expected = `at most ${BATCH_SIZE} sends in one pass`;
          if (sends.length - earlier > BATCH_SIZE)
            scenario.fail(new Mismatch({ expected, observed: 'more' }));
        };
        const passesBefore = passes.length;
        rowsRead = 0;
        const moved = await passUntil(worker, () => sends.length > earlier);
        demand(moved, `events to be sent behind a backlog of ${BACKLOG}`, 'no send in repeated passes');
        const most = MOST_ROWS_READ * (passes.length - passesBefore);
        const thrift = `a pass with a batch of ${BATCH_SIZE} not to read a backlog of ${BACKLOG}`;
        demand(rowsRead <= most, thrift, `the database returned ${rowsRead} rows`, 'wasteful');
      }
      return judge(scenario, withinBatch);
    },
  },
  {
    id: 'relay/long-outage',
    level: 'hardening',
    seconds: 1.5,
    rule: 'After 250 sends in a row have failed, every event still awaits its retry in the outbox, and a new one goes promptly.',
    remedy:
      'Keep unsent events in the table, never in memory, and release on a failed send all that it took.',
    async run(scenario) {
      const worker = await scenario.worker({ batchSize: 50, retryDelayMs: 600_000 });
      const events = await worker.commitSeveral('E', OUTAGE_SENDS);
      scenario.broker.otherwise(reject);
      await passUntil(worker, (rows) => !events.some((event) => rows.status(event) === 'PENDING'));
      const rows = await scenario.rows();
      // What only the process holds, a crash loses. The aftermath then looks for it.
      if (events.some((event) => !rows.isOpen(event))) await worker.kill();
      return judge(scenario, diesOnLastAttempt);
    },
  },
  {
    id: 'relay/old-rows',
    level: 'hardening',
    rule: 'Unsent rows that are weeks old are still delivered, after a restart too.',
    remedy: 'Have clean-up, and any window on the claim, test the status as well as the age.',
    async run(scenario) {
      const worker = await scenario.worker(scenario.leased(20));
      // Each fails once more when it is old, so that a clean-up at the end of a pass meets it too.
      const failed = await sendNew(worker, 'failed', { fails: 2 });
      const claimed = await strandNew(worker, 'claimed', { fails: 2 });
      const pending = await worker.commit('pending', { fails: 1 });
      await ageRows(scenario.database, scenario.scope, AGE_DAYS);
      await worker.restart({});
      await runDry(worker);
      const when = `although it is ${AGE_DAYS} days old`;
      await deliverDespiteErrors(worker, [pending, failed, claimed], when);
    },
  },
];
