import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { delimiter } from 'node:path';
import { DatabaseDoor } from '../fence/database-door';
import { startFenced } from '../fence/fence';
import { excerpt } from '../support/excerpt';
import { packageFile } from '../support/package-file';
import type { ProcessGroup } from '../support/process-group';
import { thrownInCheck } from '../support/thrown';
import { crowding } from '../support/running-time';
import { deferred, resolvesWithin } from '../support/waiting';
import { DriverFault, ErrorReply } from './driver-fault';
import { DEFAULT_REQUEST_TIMEOUT_MS, DEFAULT_START_TIMEOUT_MS } from './limits';
import { ProcessLog } from './process-log';
import { RpcConnection, type Handlers } from './rpc-connection';

export interface WorkerOptions {
  command: readonly string[];
  cwd: string;
  env?: NodeJS.ProcessEnv;
  startTimeoutMs?: number;
  requestTimeoutMs?: number;
}

const WATCHDOG_TICK_MS = 10;
const LAST_WORDS_MS = 2_000;

/** Lets any driver `import outbox_conformance`, of the same version as the suite. */
function pythonPath(env: NodeJS.ProcessEnv = {}): string {
  return [env.PYTHONPATH ?? process.env.PYTHONPATH, packageFile('python')].filter(Boolean).join(delimiter);
}

/** One driver process and its socket. After any fault its process group is ended, for good. */
export class Worker {
  readonly log: ProcessLog;
  /** The first thing that went wrong. */
  fault?: DriverFault;
  private readonly failure = deferred<DriverFault>();
  private connection?: RpcConnection;
  private socket?: Socket;
  private closing = false;

  /** Throws `DriverFault`, with the end of the log, when the driver does not connect. */
  static async launch(options: WorkerOptions): Promise<Worker> {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    try {
      const port = String((server.address() as AddressInfo).port);
      const env = { ...options.env, OUTBOX_DRIVER_PORT: port, PYTHONPATH: pythonPath(options.env) };
      const door = new DatabaseDoor();
      const group = startFenced(options.command, { cwd: options.cwd, env }, door.given);
      const worker = new Worker(group, options, door);
      await worker.accept(once(server, 'connection') as Promise<[Socket]>);
      return worker;
    } finally {
      server.close();
    }
  }

  private constructor(
    readonly process: ProcessGroup,
    private readonly options: WorkerOptions,
    private readonly door: DatabaseDoor,
  ) {
    this.log = new ProcessLog(process, (limit) =>
      this.fail(new DriverFault(`at most ${limit}`, 'more than that')),
    );
    void process.ended.then(() => this.lost());
  }

  get startTimeoutMs(): number {
    return this.options.startTimeoutMs ?? DEFAULT_START_TIMEOUT_MS;
  }

  /** Begins a check: sets who answers the driver's requests, and restarts the limits. */
  serve(handlers: Handlers): void {
    if (!this.connection) return;
    this.connection.handlers = handlers;
    this.connection.resetLimits();
  }

  /** Rejects with `ErrorReply` for an error reply, and with `DriverFault` for anything worse. */
  async request(method: string, params: object = {}, timeoutMs?: number): Promise<unknown> {
    if ('databaseUrl' in params && this.connection)
      params = { ...params, databaseUrl: await this.door.admit(String(params.databaseUrl)) };
    if (this.fault || !this.connection) throw await this.failure.promise;
    try {
      return await this.watch(`a reply to ${method}`, this.connection.request(method, params), timeoutMs);
    } catch (error) {
      if (error instanceof ErrorReply && error.trace)
        thrownInCheck
          .getStore()
          ?.push({ message: error.message, stack: error.trace, directory: this.options.cwd });
      throw error;
    }
  }

  /** Returns once everything that the driver has logged so far is in `log`. */
  async flushLogs(): Promise<void> {
    const marker = `flush-${randomUUID()}`;
    await this.request('flushLogs', { marker });
    const streams = new Set<string>();
    const printed = deferred();
    let read = 0;
    const look = (): void => {
      for (const { stream, text } of this.log.lines.slice(read))
        if (text.includes(marker)) streams.add(stream);
      read = this.log.lines.length;
      if (streams.size === 2) printed.resolve();
    };
    look();
    await this.watch('the flushLogs marker on stdout and on stderr', printed.promise, undefined, look);
    this.log.lines = this.log.lines.filter((line) => line.text !== marker);
  }

  /** Closes the socket, and tells whether the driver then exited by itself in time. */
  async close(graceMs = LAST_WORDS_MS): Promise<boolean> {
    this.closing = true;
    this.socket?.end();
    const exited = await resolvesWithin(graceMs, this.process.ended);
    await this.kill();
    return exited;
  }

  /** Ends the process group. Open requests reject, and `fault` is left as it was. */
  async kill(): Promise<void> {
    this.closing = true;
    await this.process.kill();
    this.socket?.destroy();
    this.connection = undefined;
    await Promise.all([this.door.close(), resolvesWithin(LAST_WORDS_MS, this.log.ended)]);
    // A process that left the group may still hold the pipes open.
    this.process.stdout.destroy();
    this.process.stderr.destroy();
    this.failure.resolve(this.fault ?? new DriverFault('a running driver', 'the suite had ended it'));
  }

  /** Ends a driver that did not come up, and returns the error to throw, with how far its log got. */
  async failedStart(expected: string, error: unknown): Promise<unknown> {
    await this.kill();
    if (!(error instanceof DriverFault || error instanceof ErrorReply)) return error;
    const [observed, trace] =
      error instanceof DriverFault
        ? [error.observed]
        : [`${error.method} threw: ${excerpt(error.message, 1_000)}`, error.trace];
    const stack = trace ? `\nIts stack trace:\n${excerpt(trace, 4_000)}` : '';
    const log = (trace && this.log.tail()) || this.log.end() || '(no output)';
    return new DriverFault(expected, `${observed}. Its log ends:\n${log}${stack}`);
  }

  /** Ends the driver for a breach that the caller found. */
  fail(fault: DriverFault): void {
    if (this.fault) return;
    this.fault = fault;
    void this.kill();
  }

  private async accept(connected: Promise<[Socket]>): Promise<void> {
    const awaited = 'a connection to OUTBOX_DRIVER_PORT';
    try {
      const [socket] = await this.watch(awaited, connected, this.startTimeoutMs);
      this.socket = socket;
      this.connection = new RpcConnection(socket, (fault) => this.fail(fault));
      // `close` follows every socket error, and reports it.
      socket.on('error', () => undefined).once('close', () => void this.lost());
    } catch (error) {
      throw await this.failedStart(awaited, error);
    }
  }

  /** Counts ticks, not time: waiting on the suite or for a core, or a stall of the suite itself, is not a hang. */
  private async watch<T>(
    awaited: string,
    work: Promise<T>,
    timeoutMs = this.options.requestTimeoutMs ?? DEFAULT_REQUEST_TIMEOUT_MS,
    onTick?: () => void,
  ): Promise<T> {
    let waitedMs = 0;
    const watchdog = setInterval(() => {
      onTick?.();
      if (!this.connection?.openRequests) waitedMs += WATCHDOG_TICK_MS / crowding();
      if (waitedMs > timeoutMs)
        this.fail(new DriverFault(awaited, `the driver hung: nothing in ${timeoutMs} ms`));
    }, WATCHDOG_TICK_MS);
    try {
      return await Promise.race([work, this.failure.promise.then((fault) => Promise.reject(fault))]);
    } finally {
      clearInterval(watchdog);
    }
  }

  private async lost(): Promise<void> {
    if (this.closing) return;
    this.closing = true;
    await resolvesWithin(LAST_WORDS_MS, this.process.ended);
    const ending = this.process.ending ?? 'closed its socket';
    this.fail(new DriverFault('a running driver', `the driver ${ending}`));
  }
}
