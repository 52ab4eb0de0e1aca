import type { ClientBase } from 'pg';
import { endsTransaction } from './ends-transaction';

/** A text, a config, or a cursor or stream that holds one. */
type Request = string | { text?: string; cursor?: { text?: string } } | undefined;

/**
 * Runs `borrower` on a client's open transaction, which it can neither end nor use afterwards. A try at ending it
 * is never sent, and rejects the whole loan even where the borrower catches the error.
 */
export async function lend(
  client: ClientBase,
  borrower: (transaction: ClientBase) => unknown,
): Promise<void> {
  let refusal: Error | undefined;
  const refuse = (what: string): Error =>
    (refusal ??= new Error(
      `The effect must not ${what}: applyOnce ends the transaction. Throw to undo the effect, or use a SAVEPOINT.`,
    ));

  function query(...args: [Request, ...unknown[]]): unknown {
    const [request] = args;
    const sql = typeof request === 'string' ? request : (request?.text ?? request?.cursor?.text);
    if (endsTransaction(sql ?? '')) refuse('COMMIT or ROLLBACK');
    if (!refusal) return Reflect.apply(client.query.bind(client), undefined, args);
    const callback = args.at(-1);
    if (typeof callback !== 'function') return Promise.reject(refusal);
    process.nextTick(callback, refusal);
    return undefined;
  }

  function release(): never {
    throw refuse('release its client');
  }

  const own: Record<string | symbol, unknown> = { query, release };
  try {
    await borrower(
      new Proxy(client, {
        get: (_, name): unknown => (Object.hasOwn(own, name) ? own[name] : Reflect.get(client, name)),
      }),
    );
    if (refusal) throw refusal;
  } finally {
    // The connection goes back to the pool, where a late statement would join the transaction of another event.
    refusal = new Error('The effect has returned, so its transaction is over. Await each of its statements.');
  }
}
