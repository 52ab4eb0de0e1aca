import { setTimeout as sleep } from 'node:timers/promises';
import type { Values } from '../../../driver/placeholders';
import type { TransactionEnd } from '../../../driver/relay-protocol';
import { errorMessage } from '../../../support/error-message';
import { oneAtATime } from '../../../support/one-at-a-time';
import { runningMs } from '../../../support/running-time';
import { deferred, eventually, resolvesWithin } from '../../../support/waiting';
import type { HttpAppend, HttpRequest } from '../config/black-box-config';
import type { TestEvent } from '../rig/event-source';
import type { RigParts } from '../rig/rig';
import type { Author, OpenTransaction, Writing } from '../writers/writer';
import { AppendFailed } from '../writers/writers';
import { Call } from './call';
import { Calls } from './calls';
import { ask, isSuccess, keptFrom, type Answer, type Known } from './http';
import { conclude, LAST_REPLY_MS } from './outcome';
import type { RelayInstance } from '../rig/relay-instance';
import { Servers } from './servers';

/** A pool may hand out that many connections which a fault has spoiled. */
const LEAST_TRIES = 12;
const RETRY_MS = 100;
const AN_ID = /\/(\w+_)?(id|uuid)$|[a-z]I[dD]$/;
const SIGNED_OUT = [401, 403];

type Parts = Pick<RigParts, 'settings' | 'scope' | 'pace' | 'gate' | 'intake' | 'events'>;

/** Appends through the application's own API. The wire says what became of each request, and a success is owed. */
export class Requests extends Servers implements Writing {
  readonly failures: AppendFailed[] = [];
  private readonly open = new Set<OpenTransaction>();
  private readonly underWay = new Set<Call>();
  private readonly inTurn = oneAtATime();
  private readonly cookies = new Map<string, string>();
  /** The name in the log, and what its first reply gave, for each aggregate that exists. */
  private readonly aggregates = new Map<string, Known>();
  private signedIn?: Promise<void>;
  private readonly known: Known;

  constructor(
    readonly http: HttpAppend,
    shared: Values,
    private readonly parts: Parts,
    openInstance: (number: number) => Promise<RelayInstance>,
  ) {
    const { relayServes, application } = parts.settings;
    super(
      new Calls(parts.scope, http.unrelatedTables),
      application?.startTimeoutMs ?? 0,
      relayServes ? undefined : openInstance,
    );
    this.known = { ...shared };
    parts.intake.application = this.calls;
  }

  headStart = (): Promise<undefined> => Promise.resolve(undefined);
  prepare = (): Promise<unknown> => this.take();

  async heal(): Promise<void> {
    for (const instance of this.instances.values()) instance.heal();
    await Promise.allSettled([...this.open].map((transaction) => transaction.end('rollback')));
  }

  async write(events: readonly TestEvent[], end: TransactionEnd = 'commit'): Promise<void> {
    for (const event of events) await (await this.begin([event])).end(end);
  }

  /** Each event is a request. The last is left waiting at its commit. One that a sweep's fault has met is not tried again. */
  async begin(events: readonly TestEvent[], given?: Author): Promise<OpenTransaction> {
    const [event] = events.slice(-1);
    if (!event) throw new Error('A request needs an event.');
    await this.write(events.slice(0, -1));
    const writer = given ?? (await this.take());
    await (this.signedIn ??= this.signIn(true));
    const { log } = this.parts.scope;
    const { call, request, values } = this.plan(event);
    const tx = log.begin([...call.parts.values()]);
    if (!call.lesson) log.commit(tx);

    const answered = deferred();
    const start = async (): Promise<void> => {
      this.calls.current = call;
      this.underWay.add(call);
      if (this.underWay.size > 1) for (const each of this.underWay) each.wasAlone = false;
      this.send(call, request, values, given)
        .finally(() => this.underWay.delete(call))
        .then(answered.resolve, answered.reject);
      await Promise.race([answered.promise, call.atCommit.promise]);
    };
    // Statements that hold no marker are told apart by coming one request at a time.
    await (call.lesson?.writes.every(({ marked }) => marked) ? start() : this.inTurn(start));
    const transaction: OpenTransaction = {
      writer,
      isOpen: call.isOpen,
      end: async (end) => {
        this.open.delete(transaction);
        const asked = { call, tx, answered: answered.promise, forgiveExit: () => this.forgiveExit() };
        const failure = await conclude(asked, end, this.parts);
        // With no reply, nothing would show that these have arrived.
        void answered.promise.then(
          () => {
            for (const [kind, { id }] of call.parts)
              if (call.id === undefined && call.isAside(kind)) log.kept(id);
          },
          () => undefined,
        );
        if (failure && this.failures.push(failure)) throw failure;
      },
    };
    this.open.add(transaction);
    return transaction;
  }

  private plan(event: TestEvent): { call: Call; request: HttpRequest; values: Known } {
    const { http, calls, parts } = this;
    const { id, marker, aggregate } = event;
    const earlier = this.aggregates.get(aggregate);
    const request = (earlier && http.later) ?? http;
    // With a later request, one whose first never succeeded must start anew.
    const aggregateId =
      parts.settings.sharesAggregates && !http.later ? aggregate : `${aggregate}-${id.slice(-8)}`;
    const values = { aggregateId, ...earlier, marker, eventId: id };
    const isGlobal = parts.settings.promises.ordering === 'global';
    const scopeOf = (destination = ''): string =>
      `${isGlobal ? 'all' : values.aggregateId} ${destination}`.trim();
    const call = new Call(event, parts.pace.lessons.get(request), scopeOf, calls.byMarker.size);
    calls.byMarker.set(marker, call);
    calls.byEvent.set(id, call);
    return { call, request, values };
  }

  /** Gives up where an answer takes longer than a recovery may, once the suite has ceased to hold it up. */
  private async ask(request: HttpRequest, values: Known, given?: Author, call?: Call): Promise<Answer> {
    const { settings, gate } = this.parts;
    const send = async (port: string): Promise<Answer> => {
      const late = new AbortController();
      const signal = AbortSignal.any([late.signal, this.closing.signal]);
      const asking = ask(port, request, { ...this.known, ...values }, this.cookies, signal);
      const isHeld = (): boolean => this.open.size > 0 || gate.waiting.size > 0 || this.isPaused;
      // Some listen long before they are ready.
      let patienceMs = settings.promises.recoveryMs + (call?.lesson ? this.parts.pace.startMs : this.startMs);
      for (let mostMs = 2 * patienceMs; patienceMs > 0 && mostMs > 0; mostMs -= RETRY_MS) {
        if (await resolvesWithin(RETRY_MS, asking)) return asking;
        if (!isHeld()) patienceMs -= RETRY_MS;
      }
      late.abort();
      return asking;
    };
    return this.onceListening(given, send).catch((error: unknown) => ({
      code: 'ABORT_ERR',
      told: errorMessage(error),
      leaves: new Map(),
    }));
  }

  /** When it is done again, as for a session that a restart has lost, a step may rightly be refused as a repeat. */
  private async signIn(isFirst: boolean): Promise<void> {
    for (const request of this.http.first ?? []) {
      const answer = await this.ask(request, {});
      Object.assign(this.known, keptFrom(request, answer));
      const missing = Object.entries(request.keep ?? {}).find(([name]) => !(name in this.known));
      if (isFirst && (missing || !isSuccess(answer)))
        throw new AppendFailed(`${answer.told}${missing ? `, which has no value at ${missing[1]}` : ''}`);
    }
  }

  /** As a client would, it asks again where nothing has committed. */
  private async send(call: Call, request: HttpRequest, values: Known, given?: Author): Promise<void> {
    const { scope, settings, intake, events } = this.parts;
    const deadline = runningMs() + settings.promises.recoveryMs;
    for (let tries = 1; ; tries++) {
      const answer = await this.ask({ headers: this.http.headers, ...request }, values, given, call);
      const { status = 500, code, told, leaves } = answer;
      await eventually(() => !call.isInDoubt, LAST_REPLY_MS);
      const isWrong = status < 500 && (!call.lesson || ![...SIGNED_OUT, 409, 429].includes(status));
      const isOver = call.isVoid || call.isInDoubt || call.committedTables.size > 0 || code === 'ABORT_ERR';
      if (
        isSuccess(answer) ||
        given?.isVictim?.() ||
        isWrong ||
        isOver ||
        (tries >= LEAST_TRIES && runningMs() > deadline)
      ) {
        call.answer = answer;
        const pointer =
          request.id ?? (request === this.http ? [...leaves.keys()].find((at) => AN_ID.test(at)) : undefined);
        if (pointer !== undefined && leaves.has(pointer) && isSuccess(answer))
          call.id = String(leaves.get(pointer));
        // With a marker to aim at, an id would only confuse the requests about one aggregate.
        if (call.id !== undefined && !call.isMarked) events.aliases.set(call.id, call.event.id);
        if (call.id !== undefined) intake.reconsider();
        this.calls.compare(call);
        if (isSuccess(answer) && request === this.http && this.http.later)
          this.aggregates.set(call.event.aggregate, { ...values, ...keptFrom(request, answer) });
        return;
      }
      // With no answer it has died, which is judged as an exit.
      if (call.lesson && answer.status && status >= 500 && scope.faults.strikes() === 0)
        this.failures.push(new AppendFailed(told));
      await (SIGNED_OUT.includes(status) ? this.signIn(false) : sleep(RETRY_MS));
    }
  }
}
