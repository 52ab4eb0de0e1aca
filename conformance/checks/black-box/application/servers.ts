import { runningMs } from '../../../support/running-time';
import { eventually } from '../../../support/waiting';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RelayInstance } from '../rig/relay-instance';
import type { Author } from '../writers/writer';
import { AppendFailed } from '../writers/writers';
import type { Calls } from './calls';
import type { Answer } from './http';

const KNOCK_MS = 50;
const EXIT_MS = 1_000;

/** The processes that serve requests: the relay's own instances, or one apart from them, which `create` makes. */
export class Servers {
  protected readonly closing = new AbortController();
  protected readonly instances = new Map<Author, RelayInstance>();
  private apart?: Promise<RelayInstance>;
  private opened = 0;

  constructor(
    readonly calls: Calls,
    protected readonly startMs: number,
    private readonly create?: (number: number) => Promise<RelayInstance>,
  ) {}

  get all(): Iterable<Author> {
    return this.instances.keys();
  }

  protected get isPaused(): boolean {
    return [...this.instances.values()].some(({ resume }) => resume);
  }

  get logTail(): string {
    return this.create ? ([...this.instances.values()].at(-1)?.output.text ?? '') : '';
  }

  adopt(instance: RelayInstance): RelayInstance {
    instance.proxies.database.intercept(this.calls.interceptor);
    this.instances.set({ number: instance.number, database: instance.proxies.database }, instance);
    return instance;
  }

  /** One that is running and not paused. */
  async take(): Promise<Author> {
    const first = this.create && !this.apart && !this.closing.signal.aborted;
    if (first)
      this.apart = this.create(-++this.opened).then((instance) => (this.adopt(instance).start(), instance));
    await this.apart;
    const up = () => [...this.instances].find(([, { running, resume }]) => running && !resume)?.[0];
    const neverServed = () => [...this.instances.values()].find((one) => !one.supervised && one.crashes[0]);
    await eventually(() => this.closing.signal.aborted || !!(up() ?? neverServed()), this.startMs);
    const author = up();
    if (author && !this.closing.signal.aborted) return author;
    await neverServed()?.output.final();
    throw new AppendFailed(
      `the application ${neverServed()?.crashes[0] ?? 'is not running'}`,
      this.closing.signal.aborted,
    );
  }

  protected async onceListening(
    given: Author | undefined,
    send: (port: string) => Promise<Answer>,
  ): Promise<Answer> {
    for (const deadline = runningMs() + this.startMs; ;) {
      const own = given && this.instances.get(given);
      const instance = own?.running ? own : this.instances.get(await this.take());
      const answer = await send(instance?.port ?? '');
      if (instance && answer.status) instance.supervised = true;
      if (answer.code !== 'ECONNREFUSED' || runningMs() > deadline) return answer;
      await sleep(KNOCK_MS);
    }
  }

  async kill(author: Author): Promise<boolean> {
    const instance = this.instances.get(author);
    return instance?.kill().finally(() => instance.start()) ?? false;
  }

  pause(author: Author): (() => void) | undefined {
    return this.instances.get(author)?.pause();
  }

  /** A commit that the suite makes fail is a fault, which an application need not outlive. Call the result with the answer. */
  forgiveExit(): (answer: Answer) => Promise<void> {
    const before = Array.from(this.instances.values(), ({ crashes }) => [crashes, crashes.length] as const);
    return async ({ status }) => {
      if (!status) await eventually(() => before.some(([crashes, count]) => crashes.length > count), EXIT_MS);
      for (const [crashes, count] of before) crashes.splice(count);
    };
  }

  /** Ends the process that stands apart. The next request starts another. */
  async disconnect(): Promise<void> {
    const instance = await this.apart;
    this.apart = undefined;
    if (instance) this.instances.clear();
    await instance?.dispose();
  }

  close(): Promise<void> {
    this.closing.abort();
    return this.disconnect();
  }
}
