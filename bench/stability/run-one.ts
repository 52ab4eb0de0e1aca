// Runs one entrant in a process of its own, which can be made to stand still, and exits as the command would.
import { runConformance } from '../../conformance/runner/run-conformance';
import type { RunReport } from '../../reports/model';
import { writeReports } from '../../reports/write-reports';
import { ROSTER } from './roster';

const isLeftOut = ({ problems }: RunReport): boolean =>
  problems.every((text) => /^No check (ran|selected)/.test(text));

const [name, outDirectory = ''] = process.argv.slice(2);
const entrant = ROSTER.find((one) => one.name === name);
if (!entrant) throw new Error(`There is no entrant "${String(name)}".`);
void runConformance(entrant.config, { ...entrant.options, profile: 'strict', outDirectory }).then(
  (report) => {
    writeReports(report, outDirectory);
    // A check that does not apply to the reference leaves nothing to judge, and that is no loss of a verdict.
    process.exit(entrant.isSound && report.checks.length === 0 && isLeftOut(report) ? 0 : report.exitCode);
  },
);
