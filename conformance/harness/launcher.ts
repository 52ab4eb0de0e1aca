import { environment, fill, placeholdersIn, type Values } from '../driver/placeholders';
import type { FaultProxy } from '../faults/fault-proxy';
import { Contained } from '../fence/contained';
import { fenceInForce, reachOfImage, startFenced } from '../fence/fence';
import { SealedNetwork } from '../fence/sealed-network';
import { acceptsConnections } from '../services/local';
import { OutputTail } from '../services/local/output-tail';
import { errorMessage } from '../support/error-message';
import { NotRun, SetupError } from '../support/errors';
import { endingOf, type Running } from '../support/process-group';
import { resolvesWithin } from '../support/waiting';
import { Scope } from './scope';

/** A command, or an image, whose CMD a command then replaces. */
export interface Program {
  readonly command?: readonly string[];
  readonly image?: string;
  readonly env?: Values;
  /** One on which it listens whatever it is told. The suite leads a free port there. */
  readonly port?: number;
}

export const templatesOfProgram = ({ command = [], env = {} }: Program = {}): string[] => [
  ...command,
  ...Object.values(env),
];

export const listens = (program: Program): boolean =>
  !!program.port || templatesOfProgram(program).flatMap(placeholdersIn).includes('freePort');

/** The port that a command takes on this machine, where the kernel cannot give it another. */
export const fixedPortOf = ({ port, image }: Program = {}): number | undefined =>
  port && !image && !fenceInForce().byKernel ? port : undefined;

/** Refuses what cannot run here, before anything has started. */
export async function requireRunnable(program: Program): Promise<void> {
  const port = fixedPortOf(program);
  if (port && (await acceptsConnections(port, 'localhost'))) {
    throw new SetupError(
      `Something already listens on port ${port}, and would get the suite's requests. Stop it first.`,
    );
  }
  if (!program.image) return;
  const launcher = new Launcher({ ...program, directory: '' }, {}, new Scope());
  await launcher.open().finally(() => launcher.close());
}

/** Runs an image to its end, and throws unless that is a success. */
export async function runImage(program: Program, values: Values, timeoutMs: number): Promise<void> {
  const launcher = new Launcher({ ...program, directory: '' }, values, new Scope());
  try {
    await launcher.open();
    const run = launcher.start();
    const output = new OutputTail().follow(run.stdout, run.stderr);
    const ending = (await resolvesWithin(timeoutMs, run.ended))
      ? await run.ended
      : `did not end within ${timeoutMs} ms`;
    if (ending !== endingOf(0))
      throw new Error(`${String(program.image)} ${ending}. Its log ends:\n${await output.final()}`);
  } finally {
    await launcher.close();
  }
}

/** Starts a program inside the fence, as often as it is asked to. What it started goes with the scope. */
export class Launcher {
  /** Where this machine reaches it. */
  readonly port: number;
  private readonly values: Values;
  private network?: SealedNetwork;
  private opened?: Promise<void>;
  private latest?: Running;
  private closed = false;

  /** An image can reach the `proxies`, and each port that `values` name. */
  constructor(
    private readonly program: Program & { readonly directory: string },
    values: Values,
    private readonly scope: Scope,
    private readonly proxies: readonly FaultProxy[] = [],
  ) {
    this.port = fixedPortOf(program) ?? Number(values.freePort);
    this.values = { ...values, ...(program.port && { freePort: String(program.port) }) };
  }

  start(extraEnv: Values = {}): Running {
    const { image, port, directory, command: words = [] } = this.program;
    const command = words.map((word) => fill(word, this.values));
    const env = { ...environment(this.values, this.program.env), ...extraEnv };
    if (!image)
      return startFenced(command, { cwd: directory, env }, undefined, port ? [port, this.port] : []);
    const Env = Object.entries(env).map((pair) => pair.join('='));
    return (this.latest = new Contained(
      this.networkOf(image),
      Promise.all([this.open(), this.latest?.ended]),
      {
        options: { Image: image, Env, ...(command.length > 0 && { Cmd: command }) },
        listens: listens(this.program),
        onTrouble: (error) =>
          this.spoil(
            error instanceof SetupError
              ? error
              : new SetupError(`${image} could not be run: ${errorMessage(error)}`),
          ),
      },
    ));
  }

  /** Makes an image's network. */
  open(): Promise<void> {
    if (this.closed) return Promise.reject(new NotRun('The check is over.'));
    return (this.opened ??= this.openNetwork(this.networkOf(this.program.image ?? '')));
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.opened?.catch(() => undefined);
    await this.latest?.kill();
    await this.network?.close();
  }

  private networkOf(image: string): SealedNetwork {
    const { freePort = '1', stateDirectory = '/outbox-state' } = this.values;
    const port = { inside: Number(freePort), outside: this.port };
    return (this.network ??= new SealedNetwork({ image, stateDirectory, port, reach: reachOfImage() }));
  }

  private async openNetwork(network: SealedNetwork): Promise<void> {
    const { ended } = await network.open();
    void ended.then((cause) => this.spoil(new NotRun(`The container that holds a network ${cause}`)));
    for (const proxy of this.proxies) proxy.watchPorts((port) => network.admit(port));
    for (const [name, value] of Object.entries(this.values))
      if (name.endsWith('Port')) network.admit(Number(value));
  }

  private spoil(error: NotRun | SetupError): void {
    if (!this.closed) this.scope.root.spoiled ??= error;
  }
}
