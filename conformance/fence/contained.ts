import { PassThrough } from 'node:stream';
import type { Container, ContainerOptions } from '../services/containers';
import { errorMessage } from '../support/error-message';
import { endingOf, type Running } from '../support/process-group';
import { deferred } from '../support/waiting';
import type { SealedNetwork } from './sealed-network';

const KILLED = endingOf(null, 'SIGKILL');
const CODE_OF_A_KILL = 137;

export interface ContainerPlan {
  readonly options: ContainerOptions;
  /** Whether its port is to be published. */
  readonly listens: boolean;
  /** Hears of what is the engine's doing, and not the subject's. */
  onTrouble(error: unknown): void;
}

/** One life of an image, in a container of its own, that is handled as a process is. */
export class Contained implements Running {
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  private readonly outcome = deferred<string>();
  readonly ended = this.outcome.promise;
  ending?: string;
  private readonly serving = new AbortController();
  private killed = false;
  private container?: Container;
  /** The engine is asked for one thing at a time, in order. */
  private steps: Promise<unknown>;

  /** It starts once `ready` resolves. */
  constructor(
    private readonly network: SealedNetwork,
    ready: Promise<unknown>,
    private readonly plan: ContainerPlan,
  ) {
    this.steps = ready.then(() => this.start()).catch((error: unknown) => this.fail(error));
  }

  signal(signal: NodeJS.Signals | 0): boolean {
    if (this.ending !== undefined) return false;
    if (!signal || this.killed) return true;
    const { crossings } = this.network;
    this.killed = signal === 'SIGKILL';
    if (this.killed) this.serving.abort();
    if (this.killed || signal === 'SIGSTOP') crossings.hold();
    if (signal === 'SIGCONT') crossings.release();
    this.steps = this.steps.then(() => this.deliver(signal)).catch((error: unknown) => this.fail(error));
    return true;
  }

  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.ended;
  }

  private async start(): Promise<void> {
    if (this.killed) {
      this.end(KILLED);
      return;
    }
    const { network, plan } = this;
    const { container, ending } = await network.containers.start(
      { ...plan.options, HostConfig: network.membership },
      (stdout, stderr) => (stdout.pipe(this.stdout), stderr.pipe(this.stderr)),
    );
    this.container = container;
    void ending.then(
      ({ code }) => {
        this.end(this.killed && code === CODE_OF_A_KILL ? KILLED : endingOf(code));
        network.containers.discard(container);
      },
      (error: unknown) => this.fail(error),
    );
    if (plan.listens) network.publish(this.serving.signal).catch((error: unknown) => this.fail(error));
  }

  private async deliver(signal: NodeJS.Signals): Promise<void> {
    const { container } = this;
    if (!container || this.ending !== undefined) return;
    try {
      if (signal === 'SIGSTOP') await container.pause();
      else if (signal === 'SIGCONT') await container.unpause();
      else if (signal !== 'SIGTERM') await container.kill({ signal });
      else
        await container.kill({
          signal: ((await container.inspect()).Config as ContainerOptions).StopSignal ?? signal,
        });
    } catch (error) {
      // It may have just exited by itself, or be as it was asked to be.
      const state = (await container.inspect().catch(() => undefined))?.State;
      if (state?.Running && signal !== (state.Paused ? 'SIGSTOP' : 'SIGCONT')) throw error;
    }
  }

  private fail(error: unknown): void {
    if (this.ending !== undefined) return;
    this.plan.onTrouble(error);
    this.end(`could not be run (${errorMessage(error)})`);
  }

  private end(ending: string): void {
    if (this.ending !== undefined) return;
    this.serving.abort();
    if (this.killed) this.network.crossings.drop();
    this.network.crossings.release();
    if (!this.container) for (const stream of [this.stdout, this.stderr]) stream.end();
    this.outcome.resolve((this.ending = ending));
  }
}
