import { setMaxListeners } from 'node:events';
import type { BrokerMessage } from '../messaging/message-broker';

/** One connection to a broker. It ends for good when the signal that it was opened with is aborted. */
export type Publish<Sent = BrokerMessage> = (message: Sent) => Promise<unknown>;

export interface Link {
  /** Aborted when the connection is given up. Its sockets must close then. */
  readonly signal: AbortSignal;
  /** Gives the connection up: its open sends reject, and the next send opens another. */
  readonly lost: (reason: unknown) => void;
  /** For a send that fails: lets the other open sends finish, and then gives the connection up. The next send opens another. */
  readonly retire: () => void;
}

interface Connection<Sent> extends Link {
  readonly ready: Promise<Publish<Sent>>;
  openSends: number;
}

export interface Sender<Sent = BrokerMessage> {
  send(message: Sent): Promise<void>;
  close(): Promise<void>;
}

/**
 * What every broker client needs around it. It connects on the first send and again after a loss,
 * bounds each send, and never reuses a connection on which a send has gone unanswered.
 */
export function createBoundedSender<Sent = BrokerMessage>(
  name: string,
  deadlineMs: number,
  connect: (link: Link) => Promise<Publish<Sent>>,
): Sender<Sent> {
  const open = new Set<Promise<unknown>>();
  let current: Connection<Sent> | undefined;
  let closed = false;

  function connection(): Connection<Sent> {
    if (current && !current.signal.aborted) return current;
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    const link: Link = {
      signal: controller.signal,
      lost: (reason) => controller.abort(reason),
      retire() {
        if (current?.signal === controller.signal) current = undefined;
      },
    };
    const ready = connect(link);
    ready.catch(link.lost);
    return (current = { ...link, ready, openSends: 0 });
  }

  async function attempt(message: Sent): Promise<void> {
    const used = connection();
    const { signal, lost, ready } = used;
    used.openSends += 1;
    const timer = setTimeout(
      () => lost(new Error(`${name} did not acknowledge a message within ${deadlineMs} ms.`)),
      deadlineMs,
    );
    let onAbort = (): void => undefined;
    const abandoned = new Promise<never>((_, reject) => {
      onAbort = () => reject(signal.reason as Error);
      signal.addEventListener('abort', onAbort);
    });
    try {
      await Promise.race([ready.then((publish) => publish(message)), abandoned]);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', onAbort);
      if (--used.openSends === 0 && used !== current) lost(new Error(`The ${name} connection was replaced.`));
    }
  }

  return {
    async send(message) {
      if (closed) throw new Error(`The ${name} sender is closed.`);
      const sending = attempt(message);
      open.add(sending);
      await sending.finally(() => open.delete(sending));
    },
    async close() {
      closed = true;
      await Promise.allSettled(open);
      current?.lost(new Error(`The ${name} sender is closed.`));
    },
  };
}
