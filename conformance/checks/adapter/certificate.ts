import type { Certificate, CheckResult, Claim, Status } from '../../../reports/model';
import type { CheckDescription } from '../../harness/check';

const OUT_OF_REACH: Claim[] = [
  {
    id: 'failover',
    text: 'Anything about failover or replication: no broker node was stopped, and one node proves nothing of either.',
  },
  {
    id: 'broker-durability',
    text: 'That the broker keeps what it has acknowledged through a crash or a restart.',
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
  /** Every check that is owed, under the id that reports give it. */
  readonly owed: readonly CheckDescription[];
  readonly hasCredentials: boolean;
}

export function certificateOf(
  { owed, hasCredentials, ...names }: Candidate,
  results: readonly CheckResult[],
): Certificate {
  const proven: Claim[] = [];
  const unproven: Claim[] = [];
  let certified = true;
  for (const { id, rule } of owed) {
    const { status, trait } = results.find((result) => result.id === id) ?? {};
    certified &&= ACCEPTABLE.includes(status);
    if (status === 'passed') proven.push({ id, text: trait ? `${rule} Observed: ${trait.observed}.` : rule });
    else unproven.push({ id, text: `${rule} (${status ?? 'not selected'})` });
  }
  return {
    ...names,
    certified,
    proven,
    unproven: [...unproven, ...(hasCredentials ? [] : [NO_CREDENTIALS]), ...OUT_OF_REACH],
  };
}
