import { isGrave, type Certificate, type CheckResult, type Claim, type Status } from '../../../reports/model';
import { LeftOut } from '../../harness/check';
import { firstUnmet } from '../../harness/needs';
import type { AdapterFacts } from './needs';
import { scopeOf, type Carries } from './trial/carries';
import type { AdapterCheck } from './trial/steps';

const NO_FAILOVER: Claim = {
  id: 'failover',
  text: 'Anything about failover or replication: no broker node was stopped, and one node proves nothing of either.',
};

const FAILOVER_NOT_SHOWN: Claim = {
  id: 'failover',
  text: 'That resolved sends outlast a failover: not every check on three nodes has passed.',
};

const FAILOVER: Claim = {
  id: 'failover',
  text:
    'On three Kafka nodes, with three replicas and two in sync, resolved sends were kept and sending resumed through ' +
    "a leader's kill, a rolling restart, a move of leadership, a node cut off, too few replicas and added partitions.",
};

const OUT_OF_REACH: Claim[] = [
  {
    id: 'broker-durability',
    text: 'That the broker keeps what it has acknowledged through a loss of power, or a crash of all its nodes.',
  },
  {
    id: 'duplicates',
    text: 'Freedom from duplicates: a resend after a lost acknowledgement may store a message twice.',
  },
  {
    id: 'production-settings',
    text: 'TLS, access control, load, and any setting other than those that this run passed in.',
  },
];

const NO_CREDENTIALS: Claim = {
  id: 'credential-safety',
  text: 'That errors and logs hold no credential: the config does not set "credentials", so none was passed in.',
};

/** A warning is a hardening rule that failed. It is listed as unproven, and does not bar the certificate. */
const ACCEPTABLE: readonly (Status | undefined)[] = ['passed', 'warned'];

export interface Candidate extends Pick<Certificate, 'adapter' | 'broker' | 'brokerVersion'> {
  /** Every check, under the id that reports give it. */
  readonly checks: readonly AdapterCheck[];
  readonly facts: AdapterFacts;
}

/** What the adapter was never sent, because its config says that it cannot take it. */
export function limitsOf(adapter: string, { bytes, headers }: Carries): Claim[] {
  const limit = (id: string, what: string): Claim => ({
    id,
    text: `That ${adapter} delivers ${what}: its "carries" rules them out, so it was sent none.`,
  });
  return [
    ...(bytes ? [] : [limit('binary-content', 'keys or values that are not UTF-8 text')]),
    ...(headers ? [] : [limit('headers', 'headers')]),
  ];
}

/** `leftOut` are the checks that turned out not to apply. They are unproven and bar nothing. */
export function certificateOf(
  { checks, facts, ...names }: Candidate,
  results: readonly CheckResult[],
  leftOut: readonly Claim[] = [],
): Certificate {
  const proven: Claim[] = [];
  const unproven = [...leftOut];
  let certified = true;
  for (const { id, rule, needs } of checks) {
    if (firstUnmet(needs, facts) instanceof LeftOut || leftOut.some((claim) => claim.id === id)) continue;
    const { status, trait, findings = [] } = results.find((result) => result.id === id) ?? {};
    // A waiver of harm lets the run pass, and does not make the adapter safe.
    certified &&= ACCEPTABLE.includes(status) && !findings.some(({ harm }) => isGrave(harm));
    if (status === 'passed') proven.push({ id, text: trait ? `${rule} Observed: ${trait.observed}.` : rule });
    else unproven.push({ id, text: `${rule} (${status ?? 'not selected'})` });
  }
  const isProven = (check: AdapterCheck): boolean => proven.some(({ id }) => id === check.id);
  const failsOver = facts.cluster && checks.filter(({ onCluster }) => onCluster).every(isProven);
  if (failsOver) proven.push(FAILOVER);
  const scope = scopeOf(facts.carries);
  return {
    ...names,
    ...(scope && { scope }),
    certified,
    proven,
    unproven: [
      ...unproven,
      ...limitsOf(names.adapter, facts.carries),
      ...(facts.hasCredentials ? [] : [NO_CREDENTIALS]),
      ...(failsOver ? [] : [facts.cluster ? FAILOVER_NOT_SHOWN : NO_FAILOVER]),
      ...OUT_OF_REACH,
    ],
  };
}
