import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { reportFault } from '../../../reports/json';
import type { RunReport, Shard } from '../../../reports/model';
import { partName } from '../../../reports/wording';
import { SetupError } from '../../harness/check';
import { errorMessage } from '../../support/error-message';
import { suiteIdentity } from '../verdict';
import { PART_VERSION, sealOf, type ForMerge } from './part-report';

const MAX_REPORT_MEBIBYTES = 128;

export interface FinishedPart extends ForMerge, Shard {
  readonly folder: string;
  readonly report: RunReport;
}

export function readReport(folder: string): RunReport {
  const file = path.join(folder, 'report.json');
  try {
    if (statSync(file).size > MAX_REPORT_MEBIBYTES * 2 ** 20)
      throw new Error(`it is larger than ${MAX_REPORT_MEBIBYTES} MiB`);
    const value: unknown = JSON.parse(readFileSync(file, 'utf8'));
    const fault = reportFault(value);
    if (fault) throw new Error(fault);
    return value as RunReport;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR')
      throw new SetupError(`${file} does not exist. Name the folders that "run --shard" wrote with --out.`);
    throw new SetupError(`${file} could not be read as a report: ${errorMessage(error)}`);
  }
}

/** Throws `SetupError` for anything but a part that this release, or an earlier one, ran to its end. */
export function readPart(folder: string): FinishedPart {
  const report = readReport(folder);
  if (!report.part) throw new SetupError(`${folder} holds no part: "run --shard" did not write its report.`);
  const { forMerge, ...shard } = report.part;
  const name = `${folder} (${partName(shard)})`;
  const { version } = suiteIdentity();
  if (report.suite.version.localeCompare(version, 'en', { numeric: true }) > 0)
    throw new SetupError(`${name} is from release ${report.suite.version}, and this is ${version}.`);
  if (!forMerge) throw new SetupError(`${name} did not finish. ${report.problems.join('\n')}`);
  if (!('formatVersion' in forMerge) || forMerge.formatVersion !== PART_VERSION)
    throw new SetupError(`${name} is not in version ${PART_VERSION} of the format for parts.`);
  const { digest, ...rest } = forMerge as ForMerge;
  if (digest !== sealOf(rest, report.checks))
    throw new SetupError(`${name} was changed after its run. Run that part again.`);
  return { ...rest, digest, ...shard, folder, report };
}
