import { Command, CommanderError } from 'commander';
import { logText } from '../../reports/plain-text';
import { problemText } from '../runner/attempt';
import { suiteIdentity } from '../runner/verdict';
import { refuseWindows } from '../support/platform';

export function createProgram(): Command {
  const { name, version } = suiteIdentity();
  return new Command(name)
    .description('Conformance and characterization suite for transactional outbox relays')
    .version(version)
    .showHelpAfterError('(add --help for usage)')
    .hook('preAction', refuseWindows)
    .exitOverride();
}

/** Runs the chosen command and ends the process. Exit code 1 is kept for verdicts, so every error is 2. */
export async function runProgram(program: Command): Promise<never> {
  const streams = [process.stdout, process.stderr];
  // A reader that has gone, as after `| head`, does not change the verdict.
  for (const stream of streams) stream.on('error', () => undefined);
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError))
      process.stderr.write(`ERROR ${logText(problemText(error, 'the command'))}\n`);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  }
  await Promise.all(streams.map((stream) => new Promise((flushed) => stream.write('', flushed))));
  // A user's config may have left a timer or a socket open.
  process.exit();
}
