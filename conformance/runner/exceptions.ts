import { memoize } from '../../architecture-rules/project/memo';
import type { Finding } from '../../reports/model';
import { excerpt } from '../support/excerpt';
import { frameOf, framesOf } from '../support/stack-frames';
import type { Thrown } from '../support/thrown';
import { OwnSources } from './own-sources';

/** Less than any finding quotes of a message. */
const QUOTED_LENGTH = 100;
const LEADING_FRAMES = 3;
const MOST_LINES = 40;

/** Keeps the messages, the first frames under each, and the user's own. */
function condensed(stack: string, sources: OwnSources): string {
  let depth = 0;
  const lines = stack
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => {
      depth = /^\s+at /.test(line) ? depth + 1 : 0;
      const frame = frameOf(line);
      return depth <= LEADING_FRAMES || (frame && sources.locate(frame)) ? excerpt(line, 300) : '    …';
    });
  const kept = lines.filter((line, index) => line !== '    …' || lines[index - 1] !== line);
  const half = MOST_LINES / 2;
  return (kept.length > MOST_LINES ? [...kept.slice(0, half), '    …', ...kept.slice(-half)] : kept).join(
    '\n',
  );
}

/** Gives each finding that quotes a driver's error that error's trace, and its first line of the user's own code. */
export function withExceptions(findings: readonly Finding[], thrown: readonly Thrown[]): Finding[] {
  const sourcesIn = memoize((directory: string) => new OwnSources(directory));
  return findings.map((finding) => {
    const error = thrown.findLast(
      ({ message }) => message && finding.observed.includes(message.slice(0, QUOTED_LENGTH)),
    );
    if (!error) return finding;
    const sources = sourcesIn(error.directory);
    const [location] = framesOf(error.stack).flatMap((frame) => sources.locate(frame) ?? []);
    const exception = { message: excerpt(error.message), stack: condensed(error.stack, sources) };
    return { ...(location && { location }), ...finding, exception };
  });
}
