import type { Values } from '../../../driver/placeholders';
import type { FaultProxy } from '../../../faults/fault-proxy';
import type { PostgresProxy } from '../../../faults/postgres/postgres-proxy';
import { Instance } from '../../../harness/instance';
import { Pulse } from '../../../harness/pulse';
import { READS_A_TABLE, shapeOf } from '../../../harness/sweep/statements';
import { runningMs } from '../../../support/running-time';
import type { RigParts } from './rig';
import { senderName } from '../../../history/describe';

/** A relay's process or, with a number below zero, that of an application beside it. It comes with its own ways to the database and to the destination. */
export class RelayInstance extends Instance {
  failedStatements = 0;
  readonly port?: string;
  /** The latest statement with which it looked and found nothing. */
  lastQuestion?: string;
  /** When it was first seen to poll after a start. */
  pollsSince = -Infinity;

  constructor(
    readonly number: number,
    readonly proxies: { readonly database: PostgresProxy; readonly destination: FaultProxy },
    values: Values,
    {
      settings: { relay, application = relay, project },
      gate,
      scope,
      pace,
    }: Pick<RigParts, 'settings' | 'gate' | 'scope' | 'pace'>,
  ) {
    super(
      { ...(number < 0 ? application : relay), directory: project.directory },
      values,
      senderName(number),
      scope,
      [proxies.destination],
    );
    this.port = String(this.launcher.port);
    const pulse = new Pulse(
      relay.pollIntervalMs,
      () => this.running && !this.resume && !gate.holdsSendOf(number),
    );
    if (number > 0) scope.pulses.add(pulse);
    proxies.database.intercept({
      after: ({ sql }, { failed, rows }): undefined => {
        this.failedStatements += Number(failed);
        if (!READS_A_TABLE.test(sql)) return;
        const question = shapeOf(sql.slice(0, 200));
        pulse.beat(question);
        if (rows === 0) this.lastQuestion = question;
        if (question === pace.poll && this.pollsSince < this.startedAt) this.pollsSince = runningMs();
      },
    });
  }

  heal(): void {
    this.proxies.database.restore();
    this.proxies.destination.restore();
    this.resume?.();
    this.start();
  }
}
