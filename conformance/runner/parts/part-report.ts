import path from 'node:path';
import { checkoutFolder } from '../../../reports/ci/annotations';
import type { CheckResult, Claim, RunReport, Shard } from '../../../reports/model';
import { plainCopy } from '../../../reports/plain-text';
import { partName } from '../../../reports/wording';
import type { CommonConfig } from '../../config/config-schema';
import type { Baseline } from '../baseline';
import type { Account } from '../conclude';
import { selectedIds, type Outline } from '../outline';
import { editsIn } from '../revision';
import type { RunOptions } from '../run-options';
import { configDigests, digestOf } from './digests';

export const PART_VERSION = 1;

/** What a part's report carries, so that a merge needs no config, checkout or service. */
export interface ForMerge {
  readonly formatVersion: typeof PART_VERSION;
  readonly config: Record<string, string>;
  readonly baseline: string;
  /** Of the uncommitted changes, which the revision only says exist. */
  readonly edits: string;
  readonly point?: string;
  readonly explore?: number;
  readonly allowIncomplete: boolean;
  /** The config's folder, from the root of the checkout. */
  readonly project: string;
  readonly outline: Outline;
  /** The selected checks that were seen not to apply before any ran. */
  readonly inapplicable: readonly Claim[];
  readonly account: Account;
  /** Under `--bail`: each of the part's checks as it stands if a failure in another part comes before it. */
  readonly unstarted?: readonly CheckResult[];
  /** Of all the rest and of the results, so that a merge can rely on their form. */
  readonly digest: string;
}

interface Ending extends Pick<ForMerge, 'outline' | 'account' | 'unstarted'> {
  readonly config: CommonConfig;
  readonly baseline: Baseline;
  readonly options: RunOptions;
}

export const sealOf = (rest: Omit<ForMerge, 'digest'>, checks: readonly CheckResult[]): string =>
  digestOf(plainCopy([rest, checks]));

/** A part says what it ran. Certificates, stale entries and limits are about the whole, and are left to the merge. */
export function partReport(ran: RunReport, shard: Shard, ending: Ending): RunReport {
  const { config, baseline, options, ...own } = ending;
  const directory = path.resolve(options.directory);
  const { checks } = ran;
  const rest = {
    formatVersion: PART_VERSION,
    config: configDigests(config, directory),
    baseline: digestOf([baseline.traits ?? {}, baseline.waived ?? [], baseline.leftOut ?? {}]),
    edits: digestOf(editsIn(directory)),
    point: options.point,
    explore: options.explore,
    allowIncomplete: options.allowIncomplete ?? false,
    project: path.relative(checkoutFolder(process.env), directory),
    inapplicable: ran.unsupportedClaims,
    ...own,
  } as const;
  const share = `${checks.length + own.account.leftOut.length} of ${selectedIds(own.outline).length} checks`;
  const text = `This is ${partName(shard)}, with ${share}. Only "outbox-conformance merge" on all parts gives a verdict.`;
  const forMerge: ForMerge = { ...rest, digest: sealOf(rest, checks) };
  return {
    ...ran,
    subjects: own.account.subjects.map(({ kind, name, details }) => ({ kind, name, details })),
    unsupportedClaims: [{ id: 'one-part', text }, ...own.account.leftOut],
    part: { ...shard, forMerge },
  };
}
