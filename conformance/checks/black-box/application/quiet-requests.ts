import { SetupError } from '../../../harness/check';
import { times } from '../../../support/times';
import type { Rig } from '../rig/rig';
import type { Call } from './call';
import { lessonOf } from './lesson';
import type { Requests } from './requests';

const QUIET_REQUESTS = 3;
const LEAST_QUIET_MS = 1_000;

/** In a fresh database all sequences count in step, and an order's id would pass for its event's. */
const OUT_OF_STEP = `SELECT setval(oid, coalesce(pg_sequence_last_value(oid), seqstart) + 100 * seqincrement * row_number() OVER ())
  FROM pg_class JOIN pg_sequence ON seqrelid = oid WHERE seqmax > 1e6 AND seqincrement > 0 AND relpersistence <> 't'`;

/** How far a request came on its way to the destination. */
export function progressOf({ answer, writes, messages }: Call): string {
  const tables = [...new Set(writes.map(({ table }) => table))].join(', ');
  return [
    `Request  ${answer?.told ?? 'not answered'}`,
    `Commit   ${tables ? `wrote to ${tables}` : "nothing was written to the check's database. Point the application at {{databaseUrl}}"}`,
    `Send     ${messages.length > 0 ? 'seen' : 'no message held its {{marker}}, or the value at append.http.id. See that one does, and that it goes to the address which the suite gives. If its Kafka client finds no topic, name that in destination.topic'}`,
  ].join('\n');
}

/** Follows a few requests of each kind, one at a time and with no fault, to learn what such a request causes. */
export async function learn(rig: Rig, { calls, http }: Requests): Promise<void> {
  const { pace, settings, receiver, gate } = rig.parts;
  const quietMs = Math.max(rig.glanceMs, LEAST_QUIET_MS);
  const stopAt = (call: Call | undefined, problem: string): SetupError =>
    new SetupError(`${settings.name}: ${problem}.\n${call ? progressOf(call) : ''}`);
  const { leavesToRelay } = gate;
  gate.leavesToRelay = false;
  await rig.parts.database.query(OUT_OF_STEP);
  await rig.watchFor('the relay to go idle', quietMs / 2);
  for (const request of http.later ? [http, http.later] : [http]) {
    const observed: Call[] = [];
    for (const aggregate of times(QUIET_REQUESTS, (index) => `quiet-request-${index}`)) {
      const call = calls.byMarker.get((await rig.commit(aggregate, { role: 'probe' })).marker);
      if (!call || !(await rig.until(() => call.messages.length > 0 && !!call.answer)))
        throw stopAt(call, 'a request with no fault caused no message');
      observed.push(call);
    }
    const count = (): number => observed.flatMap(({ messages }) => messages).length;
    for (let seen = 0; seen < count();) {
      seen = count();
      await rig.watchFor("a request's further messages", quietMs, () => count() > seen);
      await receiver.catchUp();
    }
    const lesson = lessonOf(observed, request.body);
    if (lesson.writes.length === 0 || !lesson.kinds.some(({ isOwed }) => isOwed))
      throw stopAt(observed[0], 'its requests have no write and message in common that the suite can see');
    pace.lessons.set(request, lesson);
  }
  gate.leavesToRelay = leavesToRelay;
}
