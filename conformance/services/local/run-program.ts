import path from 'node:path';
import { ProcessGroup, type ProcessOptions } from '../../support/process-group';
import { resolvesWithin } from '../../support/waiting';
import { OutputTail } from './output-tail';

/** Runs a command to its end and returns the end of its output, which a failure also carries. */
export async function runProgram(
  command: readonly string[],
  { timeoutMs = 120_000, ...options }: ProcessOptions & { timeoutMs?: number } = {},
  start = (...launch: [readonly string[], ProcessOptions]) => new ProcessGroup(...launch),
): Promise<string> {
  const program = start(command, options);
  const tail = new OutputTail().follow(program.stdout, program.stderr);
  const inTime = await resolvesWithin(timeoutMs, program.ended);
  await program.kill();
  const output = await tail.final();
  const ending = inTime ? await program.ended : `did not finish within ${timeoutMs} ms`;
  if (ending === 'exited with code 0') return output;
  throw new Error(`${path.basename(command[0] ?? '')} ${ending}\n${output}`.trim());
}
