import { fileURLToPath } from 'node:url';
import { globSync } from 'tinyglobby';

export interface Frame {
  /** A path; or, on the JVM, the end of one, as the package gives it. */
  readonly file: string;
  readonly onJvm?: boolean;
  readonly line: number;
  readonly column: number;
}

const JVM = /^\s+at (?:\S*\/)?((?:[\w$]+\.)*)[\w$]+\.[\w$<>-]+\(([\w$.-]+):(\d+)\)/;
const PYTHON = /^\s+File "(.+)", line (\d+)/;
const NODE = /^\s+at (?:async )?(?:[^(/]* \()?((?:file:\/\/)?\/.+):(\d+):(\d+)\)?(?: \{|,)?$/;
const LONGEST_FRAME = 1_000;

export function frameOf(text: string): Frame | undefined {
  if (text.length > LONGEST_FRAME) return undefined;
  const [, folder, name, row] = JVM.exec(text) ?? [];
  if (name)
    return {
      file: `${folder?.replaceAll('.', '/') ?? ''}${name}`,
      onJvm: true,
      line: Number(row),
      column: 1,
    };
  const [, file, line, column = 1] = PYTHON.exec(text) ?? NODE.exec(text) ?? [];
  if (!file) return undefined;
  return {
    file: file.startsWith('file:///') ? pathOf(file) : file,
    line: Number(line),
    column: Number(column),
  };
}

function pathOf(url: string): string {
  try {
    return fileURLToPath(url);
  } catch {
    return url; // The text is the subject's, and a frame that names no file is merely not the user's.
  }
}

/** The frames of a Java, Python or Node trace: those of the root cause first, each from where it was thrown. */
export function framesOf(stack: string): Frame[] {
  const isPython = /^Traceback \(most recent call last\)/m.test(stack);
  // Python prints the cause first and the innermost call last. The others do the reverse.
  const sections = stack.split(isPython ? /^Traceback /m : /^\s*(?:Caused by|\[cause\]):/m);
  const frames = sections.map((section) => section.split(/\r?\n/).flatMap((line) => frameOf(line) ?? []));
  return isPython ? frames.flatMap((own) => own.toReversed()) : frames.toReversed().flat();
}

export function jvmSourcesIn(cwd: string): string[] {
  const options = { cwd, absolute: true, followSymbolicLinks: false, ignore: '**/node_modules/**' };
  return globSync('**/*.{java,kt,scala,groovy}', options).sort();
}
