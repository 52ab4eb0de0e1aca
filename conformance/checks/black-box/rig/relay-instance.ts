import type { Values } from '../../../driver/placeholders';
import type { FaultProxy } from '../../../faults/fault-proxy';
import type { PostgresProxy } from '../../../faults/postgres/postgres-proxy';
import type { FaultLedger } from '../../../harness/fault-ledger';
import { Instance } from '../../../harness/instance';
import type { Settings } from '../config/settings';
import type { Recorder } from './recorder';

/** A relay's process, with its own ways to the database and to the destination. */
export class RelayInstance extends Instance {
  constructor(
    readonly number: number,
    readonly proxies: { readonly database: PostgresProxy; readonly destination: FaultProxy },
    values: Values,
    { relay, project }: Settings,
    recorder: Recorder,
    faults: FaultLedger,
  ) {
    const lane = `relay ${number}`;
    super(
      { ...relay, directory: project.directory },
      values,
      { note: (text) => recorder.fault(lane, text), lasting: (text) => recorder.lasting(lane, text) },
      faults,
    );
  }
}
