import path from 'node:path';
import type { Profile } from '../../reports/model';
import { configsIn } from '../config/load-config';

interface Rerun {
  id?: string;
  configFile?: string;
  profile?: Profile;
  /** A check's own further words. */
  more?: readonly string[];
}

function shellWord(word: string): string {
  return /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The command that repeats a check from this folder. It names the config and profile unless they are the defaults. */
export function rerunCommand({ id, configFile, profile, more = [] }: Rerun): string {
  const words = ['outbox-conformance', 'run'];
  // A schedule names its check.
  if (id !== undefined && !more.includes('--schedule')) words.push('--only', id);
  if (configFile !== undefined && configsIn(process.cwd()).join() !== path.resolve(configFile))
    words.push('--config', path.relative('.', configFile));
  words.push(...more);
  if (profile === 'strict') words.push('--profile', profile);
  return words.map(shellWord).join(' ');
}
