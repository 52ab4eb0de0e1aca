/** The one result that every writer reads. `report.json` is this value, serialized. */
export interface RunReport {
  formatVersion: 1;
  suite: { name: string; version: string };
  verdict: 'passed' | 'failed' | 'no-verdict';
  /** True when any selected check did not run. */
  incomplete: boolean;
  exitCode: 0 | 1 | 2;
  profile: Profile;
  seed: number;
  startedAt: string;
  durationMs: number;
  /** The git commit of the config's folder, with `-dirty` where tracked files differ from it. */
  revision?: string;
  /** The run's distinct problems, worst first. They follow from `checks`. */
  causes: Cause[];
  subjects: SubjectInfo[];
  services: ServiceInfo[];
  checks: CheckResult[];
  certificates: Certificate[];
  /** What this run, unlike others, does not prove. docs/what-a-pass-means.md has what no run does. */
  unsupportedClaims: Claim[];
  /** Faults of the run itself, such as a driver that did not start. */
  problems: string[];
  /** Set where this is one part of a run. Its verdict is then never `passed`, even with exit code 0. */
  part?: Part;
}

/** The `index`-th of `total` parts, counted from 1. */
export interface Shard {
  index: number;
  total: number;
}

export interface Part extends Shard {
  /** What `merge` needs beside the results, in a format of its own. A part that did not finish has none. */
  forMerge?: object;
}

/** Worst first. */
export const HARMS = [
  'lost',
  'invented',
  'changed',
  'reordered',
  'leaked',
  'stalled',
  'duplicated',
  'wasteful',
] as const;
export type Harm = (typeof HARMS)[number];

/** These fail the run under every profile, whichever check meets them. The others go by their check's level. */
export const isGrave = (harm?: Harm): boolean =>
  harm !== undefined && HARMS.indexOf(harm) < HARMS.indexOf('stalled');

/** One problem, however many checks met it. */
export interface Cause {
  harm?: Harm;
  /** The most urgent that it has in any of its checks. */
  status: Status;
  subject: string;
  summary: string;
  fix: string;
  /** The ids of the checks that it explains. */
  checks: string[];
  /** From the check that shows it best. The timeline is abridged. */
  evidence: Pick<Finding, 'expected' | 'observed' | 'location'> & {
    check: string;
    story?: string[];
    timeline: TimelineEntry[];
    rerun: string;
  };
}

export type Profile = 'r0' | 'strict';
export type Level = 'required' | 'trait' | 'hardening';
export type Status = 'passed' | 'failed' | 'drifted' | 'warned' | 'waived' | 'not-run';

export interface CheckResult {
  id: string;
  /** The name of the subject that was checked. */
  subject: string;
  level: Level;
  status: Status;
  rule: string;
  remedy: string;
  durationMs: number;
  /** What a pass examined. */
  summary?: string;
  /** Why the check did not run, why its failure is waived, or what else bears on its failure. */
  reason?: string;
  trait?: { observed: string; r0?: string; pinned?: string };
  /** The faults that the check armed. */
  faults?: FaultRecord[];
  windows?: QuietWindow[];
  sweep?: Sweep;
  /** The worst schedule that failed, a line for each step, in the subject's own SQL. */
  story?: string[];
  findings: Finding[];
  timeline: TimelineEntry[];
  /** The subject's output from its first error, for a check that did not pass. */
  logTail?: string;
  rerun: string;
}

export interface FaultRecord {
  kind: string;
  text: string;
  /** What it caught, in its own unit: sends, writes, bytes or connections. Zero for a fault that did not strike. */
  strikes: number;
}

/** How long, in all, the suite watched for something that must not happen. */
export interface QuietWindow {
  what: string;
  ms: number;
}

/** Each point of the subject's cycle, against each fault and move. */
export interface Sweep {
  faults: string[];
  points: {
    id: string;
    text: string;
    /** In the order of `faults`. */
    cells: SweepCell[];
    /** The faults and moves that end there as one that was tried does. */
    skipped?: string[];
    /** Those that the search did not get to, or whose point did not come. */
    left?: string[];
  }[];
  /** Every schedule that the search knew of, by how many of its steps are at a point. */
  depths?: { steps: number; played: number; skipped: number; left: number }[];
}

/** `missed` should have struck and did not. `none` was not selected, or makes no sense at that point. */
export type SweepCell = 'passed' | 'failed' | 'missed' | 'none';

/** One mismatch between the rule and the subject. */
export interface Finding {
  expected: string;
  observed: string;
  /** What it costs the subject's users, where it is more than a broken rule. */
  harm?: Harm;
  /** Identifies the finding across edits, so that a baseline can waive it alone. */
  key?: string;
  location?: { file: string; line: number; column: number };
  /** The error of a driver that `observed` quotes. `location` is then its first frame in the user's own code. */
  exception?: { message: string; stack: string };
  /** The steps that lead from the subject's code to the violation. */
  chain?: string[];
  /** The level of the demand, where it is not that of its check. */
  level?: 'required' | 'hardening';
  /** A remedy more specific than the check's. */
  fix?: string;
  /** The baseline's reason, when this finding is waived. */
  waived?: string;
}

export interface TimelineEntry {
  /** Milliseconds since the check began. */
  atMs: number;
  /** Who acted, such as `worker 1`, `broker` or `database`. */
  lane: string;
  kind: 'action' | 'send' | 'report' | 'state' | 'fault';
  text: string;
}

export interface SubjectInfo {
  kind: string;
  name: string;
  details: Record<string, string>;
}

export interface ServiceInfo {
  name: string;
  source: 'url' | 'testcontainers' | 'local';
  version: string;
}

export interface Claim {
  id: string;
  text: string;
}

export interface Certificate {
  adapter: string;
  broker: string;
  brokerVersion: string;
  /** Set for a seam that cannot take every message. It completes "certified for …". */
  scope?: string;
  certified: boolean;
  proven: Claim[];
  unproven: Claim[];
}
