import { NotRun } from '../support/errors';
import { findProgram } from '../services/local';

/** Debian puts servers where only root's PATH looks. */
export function serverProgram(name: string): string {
  const program = findProgram(name, ['/usr/sbin', '/usr/local/sbin']);
  if (!program) throw new NotRun(`${name} was not found`);
  return program;
}
