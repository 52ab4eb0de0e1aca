/** A level of ERROR or above, as text and JSON loggers write it, or the line that opens an exception. */
export const ERROR_LINE =
  /\b(ERROR|SEVERE|FATAL|CRITICAL|PANIC)\b|level"?[:=]\s*"?(error|fatal|[56]0)\b|(Exception|Error)( \[\w+\])?(:|$)|^(Traceback \(|Exception in |panic:|error:)/m;
const WARNING = /\bWARN(ING)?\b|"(log\.)?level":\s*("warn|40\b)/;
const QUIET = /\b(TRACE|DEBUG|INFO|FINE(R|ST)?)\b|"(log\.)?level":\s*("(trace|debug|info)|[123]0\b)/;
/** What an ORM, a build tool and Spring's banner print with no level. */
const CHATTER = /^(Hibernate: |> Task |\s*:: Spring Boot ::)|^[^A-Za-z\d]*$/;
const ABOUT_AN_EVENT = /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/i;
/** An indented line goes on from the one before it. */
const INDENTED = /^\s+\S/;

/** A level and an id come early in a line, which may be megabytes long. */
const SEARCHED_LENGTH = 2_000;
const LINE_LENGTH = 600;
const FROM_ERROR = 24;
const AT_END = 10;
const MOST_LINES = FROM_ERROR + AT_END + 2;

/** Leaves out routine lines that name no event, such as a pool's and a migration's. */
export function withoutRoutine(lines: readonly string[]): string[] {
  let routine = false;
  return lines.filter((whole) => {
    const line = whole.slice(0, SEARCHED_LENGTH);
    if (!INDENTED.test(line) || CHATTER.test(line))
      routine =
        (QUIET.test(line) || CHATTER.test(line)) &&
        ![ERROR_LINE, WARNING, ABOUT_AN_EVENT].some((pattern) => pattern.test(line));
    return !routine;
  });
}

/** Keeps both ends of each trace, since Java and Node put the frame that threw first, and Python last. */
function withShortTraces(lines: readonly string[]): string[] {
  const isFrame = (line = ''): boolean => INDENTED.test(line) && !ERROR_LINE.test(line);
  let depth = 0;
  return lines.flatMap((line, index) => {
    depth = isFrame(line) ? depth + 1 : 0;
    if (depth <= 4 || !isFrame(lines[index + 1]) || !isFrame(lines[index + 2])) return line;
    return depth === 5 ? '    …' : [];
  });
}

/** A log as every report quotes it. A long one begins at its first error, and keeps its last lines too. */
export function logExcerpt(whole: readonly string[]): string {
  const lines = withShortTraces(whole.map((line) => line.slice(0, SEARCHED_LENGTH)));
  const error = lines.findIndex((line) => ERROR_LINE.test(line));
  const rest = error < 0 || lines.length <= MOST_LINES ? lines.slice(-MOST_LINES) : lines.slice(error);
  return (rest.length > MOST_LINES ? [...rest.slice(0, FROM_ERROR), '…', ...rest.slice(-AT_END)] : rest)
    .map((line) => (line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH - 1)}…` : line))
    .join('\n');
}
