import path from 'node:path';
import type { Profile } from '../../reports/model';
import { configsIn } from '../config/load-config';

function shellWord(word: string): string {
  return /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The flags that choose this run's config and profile, where they are not the defaults. */
export function rerunCommand(run: { id?: string; configFile?: string; profile?: Profile }): string {
  const words = ['outbox-conformance', 'run'];
  const { id, configFile, profile } = run;
  if (id !== undefined) words.push('--only', id);
  if (configFile !== undefined && configsIn(process.cwd()).join() !== path.resolve(configFile))
    words.push('--config', path.relative('.', configFile));
  if (profile === 'strict') words.push('--profile', profile);
  return words.map(shellWord).join(' ');
}
