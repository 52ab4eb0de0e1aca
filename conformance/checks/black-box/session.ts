import path from 'node:path';
import { LeftOut, Mismatch, NotRun, SetupError, type Observation } from '../../harness/check';
import { OwnServer } from '../../harness/database/own-server';
import { isSqlError } from '../../harness/database/test-database';
import { withAftermath } from '../../harness/aftermath';
import { TryAgain, type Scope } from '../../harness/scope';
import type { RunContext, Session } from '../../harness/suite';
import { HISTORY_FORMAT, HISTORY_VERSION } from '../../history/history';
import { saveHistory } from '../../history/history-file';
import { postgres } from '../../services/postgres';
import { excerpt } from '../../support/excerpt';
import type { Settings } from './config/settings';
import { findOverlap, type Overlap } from './overlap';
import { leaksIn } from './rig/leaks';
import { openRig } from './rig/open-rig';
import { Pace } from './rig/pace';
import type { Rig } from './rig/rig';
import { DidNotStart, NeverDelivers } from './rig/warm-up';
import type { BlackBoxCheck } from './scenarios/check';
import { replayCheck, sweepCheck } from './sweep/sweep';
import { AppendFailed } from './writers/writers';

/** Gives each check a rig of its own, holds all to the same closing demands, and keeps each history. */
export class BlackBoxSession implements Session<Rig> {
  readonly details: Record<string, string>;
  readonly concurrency: number;
  /** Would only happen again in each check, and perhaps after a long wait. */
  private obstacle?: SetupError | NotRun;
  private readonly harmful = new Set<string>();

  static async open(settings: Settings, run: RunContext, selected: readonly BlackBoxCheck[]) {
    const pace = new Pace();
    const explores = selected.includes(sweepCheck) || selected.includes(replayCheck);
    const isBrief = (run.point ?? run.schedule) !== undefined || (selected.length < 4 && !explores);
    if (settings.concurrency !== undefined || isBrief)
      return new BlackBoxSession(settings, run, pace, { width: settings.concurrency ?? 1 });
    const { url: serverUrl } = await run.services.get(postgres);
    return new BlackBoxSession(settings, run, pace, await findOverlap({ settings, run, pace, serverUrl }));
  }

  private constructor(
    private readonly settings: Settings,
    private readonly context: RunContext,
    private readonly pace: Pace,
    private readonly overlap: Overlap,
  ) {
    const promises = Object.entries(settings.promises).map(
      ([name, value]) => `${name}: ${typeof value === 'object' ? JSON.stringify(value) : String(value)}`,
    );
    const { width, obstacle } = overlap;
    this.details = {
      destination: settings.destination.kind,
      promises: promises.join(', '),
      checksAtOnce: obstacle ? `1, since ${obstacle}` : String(width),
    };
    this.concurrency = width;
  }

  async run(check: BlackBoxCheck, scope: Scope): Promise<Observation> {
    if (this.obstacle) throw this.obstacle;
    const { settings, context: run, pace, concurrency: width } = this;
    scope.rerunWith = ['--seed', String(run.seed)];
    const rigs: Rig[] = [];
    const shared = await run.services.get(postgres);
    const server = check.ownServer ? await OwnServer.start(run.services, scope) : undefined;
    const onCluster = check.onCluster && settings.destination.cluster;
    const another = async (): Promise<Rig> => {
      const plan = { settings, run, scope, pace, width, server, onCluster, another };
      const rig = await (server
        ? openRig(plan, server.url)
        : openRig(plan, shared.url, this.overlap.template));
      rigs.push(rig);
      return rig;
    };
    let thrown: unknown;
    const scenario = async (): Promise<Observation> => {
      try {
        return (await check.run(await another())) ?? {};
      } catch (error) {
        throw this.explain((thrown = error), rigs);
      }
    };
    try {
      return await withAftermath(scope, scenario);
    } catch (error) {
      // The user's own server may have roles or extensions that the set-up counts on.
      if (server && shared.source === 'url' && thrown instanceof SetupError) {
        this.obstacle = undefined;
        throw new LeftOut(
          `it needs a server of its own, where the relay does not run (${excerpt(thrown.message)})`,
        );
      }
      // A server by URL may not let the suite's user do all that a check asks.
      if (isSqlError(error)) throw new NotRun(`The database refused the suite: ${error.message}`);
      throw error;
    } finally {
      await this.closeAccounts(rigs, check, scope, thrown);
    }
  }

  async close(): Promise<void> {
    await this.overlap.template?.drop();
  }

  private explain(error: unknown, rigs: readonly Rig[]): unknown {
    const failsToRestart = error instanceof DidNotStart && this.pace.hasDelivered;
    // A stall may have outlasted a time limit, of the subject's or of the server's.
    const isExcused = rigs.some(({ parts }) => parts.log.excuses(0));
    if (isExcused && (failsToRestart || error instanceof AppendFailed)) return new TryAgain(error.message);
    if (failsToRestart)
      return new Mismatch({ expected: 'the relay to start, as it did before', observed: error.message });
    if (error instanceof NeverDelivers && !this.pace.hasDelivered)
      this.obstacle = new NotRun('The relay runs and delivers nothing, as an earlier check shows.');
    if (error instanceof SetupError) this.obstacle = error;
    if (
      error instanceof AppendFailed &&
      error.explained &&
      rigs.some(({ parts }) => parts.writers.goesAround)
    )
      return new LeftOut('its faults stop the process that writes for the append driver. Use append.http');
    if (error instanceof AppendFailed)
      return new Mismatch({
        expected: `an append to succeed ${error.explained ? 'after a fault' : 'while no fault touches it'}`,
        observed: error.message,
        fix: error.explained
          ? "Give the writer's statements a time-out, and have its pool discard a connection that has failed."
          : "Read the error, and the writer's log.",
      });
    return error;
  }

  private async closeAccounts(rigs: readonly Rig[], { id }: BlackBoxCheck, scope: Scope, thrown: unknown) {
    const failures = rigs
      .flatMap(({ parts }) => parts.writers.failures)
      .filter(({ explained }) => !explained);
    const alreadyTold = thrown instanceof AppendFailed || thrown instanceof SetupError;
    if (failures[0] && !alreadyTold)
      scope.object({
        key: 'append-error',
        expected: 'each append to succeed, or to fail with an error that invites a retry',
        observed: `${failures.length} failed with no fault upon them, the first with: ${excerpt(failures[0].message, 400)}`,
        fix: 'Make the append safe beside others, as with INSERT … ON CONFLICT, or have it say that a retry will do.',
      });
    scope.object(...new Map(rigs.flatMap(leaksIn).map((leak) => [leak.key, leak])).values());
    const rig = rigs.find(({ parts }) => parts.scope === scope.telling) ?? rigs[0];
    if (!rig) return;
    const { intake, log, writers } = rig.parts;
    rig.parts.scope.logTail = [
      ...rig.instances.flatMap((relay) =>
        relay.output.text && !intake.isStranger(relay.number)
          ? [`[relay ${relay.number}]`, relay.output.text]
          : [],
      ),
      ...(writers.logTail ? ['[writer]', writers.logTail] : []),
    ].join('\n');
    // The history that shows harm is not to be replaced by a later attempt's that does not.
    if (rig.parts.scope.findings.length > 0) this.harmful.add(id);
    else if (this.harmful.has(id)) return;
    const { seed, outDirectory } = this.context;
    await saveHistory(path.join(outDirectory, 'histories', `${path.basename(id)}.jsonl`), {
      header: {
        format: HISTORY_FORMAT,
        formatVersion: HISTORY_VERSION,
        subject: this.settings.name,
        check: id,
        seed,
        rerun: this.context.rerun(id, scope.rerunWith),
        terms: log.terms,
      },
      entries: [...log.entries],
    });
  }
}
