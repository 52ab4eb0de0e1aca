import type { GroupClient } from '../../../brokers/kafka/group-client';
import type { Values } from '../../../driver/placeholders';
import type { GroupProxy } from '../../../faults/kafka/group-proxy';
import type { PostgresProxy } from '../../../faults/postgres/postgres-proxy';
import { Instance, type Launch } from '../../../harness/instance';
import { Pulse } from '../../../harness/pulse';
import type { Scope } from '../../../harness/scope';
import { errorMessage } from '../../../support/error-message';

/** Long enough for a consumer that has a message to do something with it. */
export const GLANCE_MS = 300;

interface MemberParts {
  readonly number: number;
  readonly database: PostgresProxy;
  readonly kafka: GroupProxy;
  readonly groups: GroupClient;
  readonly scope: Scope;
}

/** One instance of the consumer, with its own ways to the database and to Kafka. */
export class Member extends Instance {
  /** Why the broker would not end its latest session. */
  evictionError?: string;
  private atStart = 0;

  constructor(
    readonly parts: MemberParts,
    launch: Launch,
    values: Values,
  ) {
    super(launch, values, `consumer ${parts.number}`, parts.scope);
    // Some clients fetch in the background. The others wait for their handler, and that for the database.
    let fetchesWhileBusy = false;
    const listens = () => this.running && !this.resume && (fetchesWhileBusy || !this.busy);
    const pulse = new Pulse(GLANCE_MS, listens);
    parts.scope.pulses.add(pulse);
    parts.kafka.onFetch = () => {
      fetchesWhileBusy ||= this.busy;
      pulse.beat();
    };
  }

  /** Whether it has joined its group, or fetched without one, since it last started. */
  get atWork(): boolean {
    return this.running && this.signsOfWork > this.atStart;
  }

  /** Whether it is in the middle of something in the database. */
  get busy(): boolean {
    return this.parts.database.sessions.some(({ inTransaction, unanswered }) => inTransaction || unanswered);
  }

  /** The group would wait for a dead predecessor until its session timed out, which is 45 seconds by default. */
  override start(): void {
    if (!this.running) {
      void this.evict();
      this.atStart = this.signsOfWork;
    }
    super.start();
  }

  /** Ends its session as a time-out would, and tells whether it had one. */
  async evict(): Promise<boolean> {
    const { kafka, groups } = this.parts;
    const members = [...kafka.members];
    kafka.members.clear();
    try {
      for (const [member, group] of members) await groups.evict(group, member);
      this.evictionError = undefined;
      return members.length > 0;
    } catch (error) {
      this.evictionError = errorMessage(error);
      return false;
    }
  }

  private get signsOfWork(): number {
    const { joins, fetches } = this.parts.kafka.seen;
    return joins + fetches;
  }
}
