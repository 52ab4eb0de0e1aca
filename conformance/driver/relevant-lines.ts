/** A level of WARN or above, as text and JSON loggers write it, or a line of an exception. */
const LOUD =
  /\b(WARN(ING)?|ERROR|SEVERE|FATAL|CRITICAL)\b|"(log\.)?level":\s*("(warn|error|fatal)|[456]0\b)|\w(Exception|Error):/;
const QUIET = /\b(TRACE|DEBUG|INFO|FINE(R|ST)?)\b|"(log\.)?level":\s*("(trace|debug|info)|[123]0\b)/;
/** What an ORM, a build tool and Spring's banner print with no level. */
const CHATTER = /^(Hibernate: |> Task |\s*:: Spring Boot ::)|^[^A-Za-z\d]*$/;
const ABOUT_AN_EVENT = /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/i;
const FRAME = /^\s+at /;
const MOST_FRAMES = 5;
/** A level and an id come early in a line, which may be megabytes long. */
const SEARCHED_LENGTH = 2_000;

/** Leaves out routine lines that name no event, such as a pool's and a migration's, and the depths of a trace. */
export function relevantLines(lines: readonly string[]): string[] {
  let depth = 0;
  let routine = false;
  return lines.filter((whole) => {
    const line = whole.slice(0, SEARCHED_LENGTH);
    depth = FRAME.test(line) ? depth + 1 : 0;
    // An indented line goes on from the one before it.
    if (!/^\s+\S/.test(line) || CHATTER.test(line))
      routine = (QUIET.test(line) || CHATTER.test(line)) && !LOUD.test(line) && !ABOUT_AN_EVENT.test(line);
    return !routine && depth <= MOST_FRAMES;
  });
}
