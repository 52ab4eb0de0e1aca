import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { JSONRPCClient, type JSONRPCResponse } from 'json-rpc-2.0';
import { packageFile } from '../support/package-file';
import type { Answer, JestOptions, Listing } from './options';

const HOST = packageFile('dist', 'conformance', 'jest', 'host-main.js');
const LISTING_TIMEOUT_MS = 300_000;

/** Synchronous, because Jest needs every test's name while it loads the file. */
export function listChecks(options: JestOptions): Listing {
  // The answer has a pipe of its own, since a config may print.
  const { output, error, stderr } = spawnSync(process.execPath, [HOST, 'list'], {
    input: JSON.stringify(options),
    stdio: ['pipe', 'ignore', 'pipe', 'pipe'],
    env: process.env,
    encoding: 'utf8',
    timeout: LISTING_TIMEOUT_MS,
  });
  const answer = error ? undefined : output[3];
  if (answer) return JSON.parse(answer) as Listing;
  return { problem: `The config ended the process that was reading it. ${error?.message ?? stderr}` };
}

/** The child process in which one test file's checks run. It ends when this process does. */
export class HostProcess {
  private readonly child: ChildProcess;
  private readonly ended: Promise<string>;
  private readonly client = new JSONRPCClient((request: object) => {
    // A send fails only when the child has gone, which `ended` reports.
    this.child.send(request, () => undefined);
  });
  private unanswered = 0;

  constructor(options: JestOptions) {
    this.child = spawn(process.execPath, [HOST, 'serve'], {
      stdio: ['pipe', 'ignore', 'inherit', 'ipc'],
      env: process.env,
    });
    this.child.stdin?.on('error', () => undefined).end(JSON.stringify(options));
    this.child.on('message', (response: JSONRPCResponse) => this.client.receive(response));
    this.ended = new Promise((resolve) => {
      this.child.once('error', (error) => resolve(error.message));
      this.child.once('close', (code, signal) => resolve(signal ?? `exit code ${String(code)}`));
    });
  }

  async finish(): Promise<Answer> {
    // A check that outlived its test has failed that test already, and may never end.
    const answer = this.unanswered > 0 ? {} : await this.ask('finish', {});
    this.child.kill();
    await this.ended;
    return answer;
  }

  async ask(method: 'check' | 'finish', params: { id?: string }): Promise<Answer> {
    this.unanswered++;
    const gone = this.ended.then((how) => ({
      failure: `NOT RUN: the process that runs the checks ended (${how}).`,
    }));
    const answer = this.client.request(method, params) as PromiseLike<Answer>;
    return Promise.race([answer, gone]).finally(() => this.unanswered--);
  }
}
