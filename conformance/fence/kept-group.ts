import { spawnSync } from 'node:child_process';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { getSystemErrorName } from 'node:util';
import { findProgram } from '../services/local/find-program';
import { packageFile } from '../support/package-file';
import { endingOf, notStarted, ProcessGroup, type ProcessOptions } from '../support/process-group';
import { deferred, resolvesWithin } from '../support/waiting';

/** Given a `sockaddr` and the thread that connects to it. Gives the error number to fail with, or 0. */
export type Guard = (address: Buffer, thread: string) => Promise<number>;

const PERL = findProgram('perl', ['/usr/bin']) ?? 'perl';
const KEEPER = [packageFile('conformance', 'fence', 'keeper.pl'), process.arch];
const LAST_PROCESS_MS = 10_000;

/** Why the keeper cannot run here (`load`), or cannot guard connections (`probe`). Empty where it can. */
export function keeperProblem(mode: 'load' | 'probe'): string {
  if (process.platform !== 'linux') return 'it needs Linux';
  const { error, status, stderr } = spawnSync(PERL, [...KEEPER, mode], {
    env: {},
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  if (error) return `it needs perl (${error.message})`;
  return status === 0 ? '' : stderr.trim() || 'its trial was killed';
}

/** A command under `keeper.pl`, so that its group is all that it starts, even what calls `setsid`. */
export class KeptGroup extends ProcessGroup {
  private readonly channel = this.child.stdio[3] as Duplex;
  private readonly keeperGone = deferred();
  private leader?: number;
  private alive = this.child.pid !== undefined;

  constructor(
    private readonly command: readonly string[],
    { cwd, env }: ProcessOptions,
    private readonly guard?: Guard,
    ports: readonly number[] = [],
  ) {
    // The subject's variables are not the keeper's, since Perl heeds some.
    super(
      [PERL, ...KEEPER, guard ? 'guard' : 'open', ...ports.map(String)],
      { cwd, orphanSignal: 'SIGTERM' },
      {},
    );
    const variables = Object.entries({ ...process.env, ...env }).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${value}`,
    );
    createInterface(this.channel)
      .on('line', (line) => this.hear(line.split(' ')))
      .on('error', () => undefined);
    this.channel.once('close', () => {
      // Only a keeper that was itself killed leaves anything.
      this.signal('SIGKILL');
      this.alive = false;
      this.unwatch?.();
      this.keeperGone.resolve();
    });
    this.tell(Buffer.from([command.length, ...command, ...variables].join('\0')).toString('hex'));
  }

  override get pid(): number | undefined {
    return this.leader;
  }

  override signal(signal: NodeJS.Signals | 0): boolean {
    if (!this.alive) return false;
    // The process group gets it before this returns, and the strays a moment later.
    super.signal(signal);
    if (signal === 'SIGKILL') this.channel.end();
    else if (signal) this.tell(`signal ${constants.signals[signal]} ${this.leader ?? 0}`);
    return true;
  }

  override async kill(): Promise<void> {
    await super.kill();
    await resolvesWithin(LAST_PROCESS_MS, this.keeperGone.promise);
  }

  /** The keeper has told how the command ended, unless it failed itself. */
  protected override childEnded(ending: string): void {
    void this.keeperGone.promise.then(() =>
      this.outcome.resolve(ending.replace(`spawn ${PERL}`, `spawn ${this.command[0]}`)),
    );
  }

  private hear([what, first = '', second = '', third = '']: string[]): void {
    const [program = ''] = this.command;
    const number = Number(first);
    if (what === 'started') this.leader = number;
    if (what === 'failed') {
      this.alive = false;
      this.outcome.resolve(notStarted(program, `spawn ${program} ${getSystemErrorName(-number)}`));
    }
    if (what === 'connect')
      void this.guard?.(Buffer.from(third, 'hex'), second).then((errno) =>
        this.tell(`answer ${first} ${errno}`),
      );
    if (what !== 'ended') return;
    this.alive = second !== 'last';
    this.signal(0);
    const signal = Object.entries(constants.signals).find(([, value]) => value === (number & 0x7f));
    this.outcome.resolve(endingOf(number >> 8, signal?.[0]));
  }

  private tell(line: string): void {
    if (this.channel.writable) this.channel.write(`${line}\n`);
  }
}
