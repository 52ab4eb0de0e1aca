import type { Finding } from '../../../reports/model';
import { withoutIds } from '../../../reports/plain-text';
import { worstFirst } from '../../../reports/wording';
import { times } from '../../support/times';
import { together } from '../../support/together';
import { deferred } from '../../support/waiting';
import { settle } from '../aftermath';
import { Mismatch } from '../check';
import type { ArmedFault, FaultKind } from '../fault-ledger';
import { Harmed, type Scope } from '../scope';
import { Journey, type Strike } from './journey';
import type { Trace } from './points';
import { isFault, type Action, type Schedule } from './schedule';
import { storyOf, type Story } from './story';

const KINDS: Partial<Record<Action, FaultKind>> = {
  error: 'fail-query',
  cut: 'cut',
  'lost-reply': 'drop-replies',
  kill: 'kill',
  pause: 'pause',
  stop: 'stop',
};
/** The judge reads a track's whole log after each journey. */
const MOST_JOURNEYS = 100;

/** A running subject, on which one schedule after another is played. */
export interface Track {
  /** A branch of the check's, which is closed when the subject has come to harm. */
  readonly scope: Scope;
  /** How many instances run, where a schedule has a say in that. A track can add one, and never drops one. */
  readonly instances?: number;
  /** Sets the journey going, sees its steps through, and returns once all that is owed has arrived. */
  travel(journey: Journey): Promise<unknown>;
}

export interface Stage {
  /** How many tracks may be played at once. */
  readonly lanes: number;
  another(): Promise<Track>;
}

export interface Request {
  readonly schedule: Schedule;
  /** It opens the key of each finding, by which a baseline waives it. */
  readonly name?: string;
  /** What is done, as a finding says it. */
  readonly text?: string;
  /** What the report lists as struck, where that is not `text`. */
  readonly label?: string;
  /** A subject's journey may vary a little, and go around a point once. */
  readonly tries: number;
  /** The check has no verdict unless it is played. */
  readonly isOwed?: boolean;
  readonly isRecording?: boolean;
  /** It is played on a subject that has had no other. */
  readonly afresh?: boolean;
  /** It only shows whether something else would fail, so no finding of it counts, or is followed up. */
  readonly isMuted?: boolean;
}

export interface Play {
  readonly request: Request;
  /** `barred` is an order that the subject's design does not allow. */
  readonly result: 'passed' | 'failed' | 'missed' | 'barred';
  /** Whether the machine may have had a hand in it. */
  readonly isDoubtful: boolean;
  /** How many of its steps struck. */
  readonly reached: number;
  /** What the subject did after the last of them. */
  readonly trace: Trace;
  readonly failure?: Failure;
}

/** A schedule that ended in a finding. Its subject stays up until `conclude` or `discard`. */
export class Failure {
  /** What went wrong, in words that another schedule's failure can share. */
  readonly kind: string;
  /** Those that the check must throw, since no log holds them. */
  readonly mismatches: readonly Finding[];
  private concluded?: Promise<void>;

  constructor(
    readonly request: Request,
    readonly scope: Scope,
    readonly story: Story,
    /** Earlier schedules on its track may have had a part in it. */
    readonly hasPast: boolean,
    readonly thrown?: Mismatch,
  ) {
    const [worst] = worstFirst(thrown?.findings ?? scope.findings);
    this.kind = worst?.key ?? withoutIds(worst?.expected ?? '');
    const { annotate: explain } = scope;
    const annotate = (finding: Finding): Finding => ({
      ...explain(finding),
      // The judge would blame the failed send that only led the way.
      ...(finding.key === 'missing' &&
        request.schedule.steps.filter(({ at }) => at).length > 1 && { fix: undefined }),
      key: finding.key && [request.name ?? [], finding.key].flat().join(' '),
      expected: `${finding.expected}${request.text ? `, ${story.isWhole ? 'with' : 'on the way to'} ${request.text}` : ''}`,
    });
    this.mismatches = thrown && !(thrown instanceof Harmed) ? thrown.findings.map(annotate) : [];
    scope.annotate = annotate;
  }

  get findings(): Finding[] {
    return [...this.scope.findings, ...this.mismatches];
  }

  get worst(): Finding | undefined {
    return worstFirst(this.findings)[0];
  }

  /** Finds out what a restart brings back, which may take a whole deadline. */
  conclude(): Promise<void> {
    const settled = async () => this.thrown && settle(this.scope).catch(asMismatch);
    return (this.concluded ??= settled().then(() => this.scope.close()));
  }

  /** For one that only repeats what another failure tells. */
  discard(): Promise<void> {
    this.scope.superseded = this.scope.dismissed = true;
    return (this.concluded ??= this.scope.close());
  }
}

/** Plays schedules, each on a track that is free. */
export class Player {
  /** The keys of the steps that meet rows while there is nothing to do. */
  readonly idle = new Set<string>();
  readonly root: Scope;
  readonly lanes: number;
  private readonly free: Track[];
  private readonly journeys = new WeakMap<Track, number>();
  private readonly queue: (() => void)[] = [];
  private playing = 0;

  constructor(
    first: Track,
    private readonly stage: Stage,
  ) {
    this.free = [first];
    this.lanes = stage.lanes;
    this.root = first.scope.root;
  }

  /** Opens every lane's track now, and not each when it is first needed. */
  async openLanes(): Promise<void> {
    await together(times(this.lanes - 1, async () => this.free.push(await this.stage.another())));
  }

  async play(request: Request): Promise<Play> {
    const turn = deferred();
    if (++this.playing > this.lanes) await (this.queue.push(turn.resolve), turn.promise);
    try {
      for (let tries = 1; ; tries++) {
        const isLast = tries >= request.tries;
        const play = await this.playOnce(request, isLast);
        if (request.isMuted) await play.failure?.discard();
        // With one lane, no two subjects may run at once.
        if (this.lanes === 1) await play.failure?.conclude();
        if (play.result !== 'missed') return play;
        if (!isLast) continue;
        const step = request.schedule.steps[play.reached];
        if (request.isOwed && step) this.root.faults.arm(KINDS[step.do] ?? 'circumstance', labelOf(request));
        return play;
      }
    } finally {
      this.playing -= 1;
      this.queue.shift()?.();
    }
  }

  private async trackFor({ schedule: { instances: wanted = 1 }, afresh }: Request): Promise<Track> {
    const fits = this.free.filter(
      (track) => (track.instances ?? 0) <= wanted && !(afresh && this.journeys.has(track)),
    );
    const chosen = fits.find(({ instances }) => instances === wanted) ?? fits[0];
    if (chosen) return this.free.splice(this.free.indexOf(chosen), 1)[0] ?? chosen;
    await this.free.shift()?.scope.close();
    return this.stage.another();
  }

  private async playOnce(request: Request, isLast: boolean): Promise<Play> {
    const { schedule, isRecording, isOwed } = request;
    const track = await this.trackFor(request);
    const { scope } = track;
    const earlier = this.journeys.get(track) ?? 0;
    this.journeys.set(track, earlier + 1);
    const journey = new Journey(schedule, this.idle, isRecording);
    const armed: ArmedFault[] = [];
    journey.onStrike = (strike) => armed.push(arm(scope, strike, labelOf(request)));
    let thrown: Mismatch | undefined;
    try {
      try {
        await track.travel(journey);
        await journey.finished();
      } finally {
        journey.end();
        for (const fault of armed) if (fault.options.repeats) fault.end();
      }
      scope.judge();
    } catch (error) {
      thrown = asMismatch(error);
    }
    const isDoubtful = scope.doubts.length > 0;
    const failed = thrown !== undefined || scope.findings.length > 0;
    const failure = failed ? new Failure(request, scope, storyOf(journey), earlier > 0, thrown) : undefined;
    // The ledger keeps each strike, and through it the journey.
    const trace = journey.steps.splice(0).slice(journey.from);
    scope.dismissed = isDoubtful && !(isLast && isOwed);
    // After a finding or a doubt the subject may be stuck, and what is in its log would count against every later schedule.
    if (!failed && (isDoubtful || journey.spoils || earlier >= MOST_JOURNEYS)) await scope.close();
    else if (!failed) this.free.push(track);
    const played = journey.isPlayed ? 'passed' : journey.barred ? 'barred' : 'missed';
    const reached = schedule.steps.findIndex((step) => !journey.strikeOf(step)?.struck());
    return {
      request,
      result: failed ? 'failed' : isDoubtful ? 'missed' : played,
      isDoubtful,
      reached: reached < 0 ? schedule.steps.length : reached,
      trace,
      failure,
    };
  }
}

const labelOf = ({ label, text, name }: Request): string => label ?? text ?? name ?? 'a step of a schedule';

/** The player itself answers for a schedule that it owes, so here one strike of a kind is enough. */
function arm(scope: Scope, strike: Strike, text: string): ArmedFault {
  const { step, actor } = strike;
  return scope.faults.arm(KINDS[step.do] ?? 'circumstance', step.at ? text : `a step beside it: ${step.do}`, {
    evidence: () => strike.struck(),
    group: 'the steps of schedules',
    lane: isFault(step) ? actor?.role : 'suite',
    repeats: Number(isFault(step) || step.do === 'expire'),
  });
}

function asMismatch(error: unknown): Mismatch {
  if (error instanceof Mismatch) return error;
  throw error;
}
