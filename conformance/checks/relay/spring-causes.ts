import { Mismatch, type CheckDescription } from '../../harness/check';

const NO_TRANSACTION =
  'a @Transactional method that is called on this gets no transaction, since the call bypasses the proxy.';
const STALE_ENTITY =
  'an entity read after a bulk update comes stale from the first-level cache, unless the query has clearAutomatically.';
const ONE_TRANSACTION =
  '@Transactional on the @Scheduled method or the relay makes the whole pass one transaction. Put it on the store.';
const NO_REPORTER =
  'look for a no-op reporter under a @Profile or a condition, and for a profile that does not log JSON.';
const OWN_TRANSACTION = 'REQUIRES_NEW on append commits the event whatever its caller does. Use MANDATORY.';
const WRAPPER =
  'a wrapper or a @Primary stub in front of your broker must wait for each send, and pass its error on.';
const NO_SCHEDULER =
  '@Scheduled does nothing without @EnableScheduling, under the profiles that are active. These checks also run on your own Clock bean.';

/** What most often lies behind a check's failure in a Spring application. */
const CAUSES: Partial<Record<string, string>> = {
  'relay/committed-event-is-sent': `${NO_TRANSACTION} And ${WRAPPER}`,
  'relay/returned-send-is-published': NO_TRANSACTION,
  'relay/failed-send-is-failed': `${NO_TRANSACTION} And ${WRAPPER}`,
  'relay/waits-for-send': WRAPPER,
  'relay/rolled-back-event-is-not-sent': OWN_TRANSACTION,
  'relay/late-commit': OWN_TRANSACTION,
  'relay/late-rollback': OWN_TRANSACTION,
  'relay/claim-commits-before-send': ONE_TRANSACTION,
  'relay/report-after-commit': ONE_TRANSACTION,
  'relay/last-failed-send-is-dead': STALE_ENTITY,
  'relay/dies-on-max-attempts': STALE_ENTITY,
  'relay/attempt-count': STALE_ENTITY,
  'relay/log-one-error-per-failure': NO_REPORTER,
  'relay/disabled-is-logged': NO_REPORTER,
  'relay/scheduler-delivers': NO_SCHEDULER,
  'relay/scheduler-survives-error': NO_SCHEDULER,
};

/** Adds that cause to each finding that has no fix of its own. */
export function withSpringCause(error: unknown, { id, remedy }: CheckDescription): unknown {
  const cause = CAUSES[id];
  if (cause && error instanceof Mismatch) {
    for (const finding of error.findings) finding.fix ??= `${remedy}\nIn Spring, ${cause}`;
  }
  return error;
}
