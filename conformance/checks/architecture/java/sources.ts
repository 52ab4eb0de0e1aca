import { readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { memoize, once } from '../../../../architecture-rules/project/memo';
import type { Violation } from '../../../../architecture-rules/rule';
import { place as placeText } from '../../../../reports/wording';
import { jvmSourcesIn } from '../../../support/stack-frames';
import type { Fault, Place } from './engine';

type Location = Violation['location'];

/** Finds the source file and line behind a place in a class file. */
export class JavaSources {
  private readonly directory: string;

  constructor(
    directory: string,
    private readonly classFolders: readonly string[],
  ) {
    this.directory = realpathSync(directory);
  }

  /** A key holds the class and no file or line. Repeats are numbered, so that waiving one does not waive the next. */
  violations(faults: readonly Fault[]): Violation[] {
    const repeats = new Map<string, number>();
    const distinct = new Map(faults.map((fault) => [JSON.stringify([fault.at, fault.observed]), fault]));
    return [...distinct.values()].map(({ at, via, ...words }) => {
      const key = `${at.type.replace(/\$.*/, '')}: ${words.observed}`;
      const repeat = (repeats.get(key) ?? 0) + 1;
      repeats.set(key, repeat);
      const chain = (via.length > 0 ? via : [at]).map(
        (step) => `${placeText(this.locate(step))} ${step.text}`,
      );
      return { ...words, key: repeat > 1 ? `${key} (${repeat})` : key, location: this.locate(at), chain };
    });
  }

  private locate(place: Place): Location {
    const packageName = place.type.split('.').slice(0, -1);
    const name = place.sourceFile ?? `${place.type.replace(/.*\./, '').replace(/\$.*/, '')}.java`;
    const classFile = place.classFile ? fileURLToPath(place.classFile) : this.directory;
    const distance = (file: string): number => path.relative(classFile, file).split('../').length;
    const [file] = this.all()
      .filter((one) => path.basename(one) === name)
      .filter((one) => (/\bpackage\s+([\w.]+)/.exec(this.code(one))?.[1] ?? '') === packageName.join('.'))
      .sort((a, b) => distance(a) - distance(b));
    if (!file) return { file: [...packageName, name].join('/'), line: Math.max(place.line, 1), column: 1 };
    const line = place.line > 0 ? place.line : declarationLine(this.code(file), place);
    const column = (this.code(file).split('\n')[line - 1] ?? '').search(/\S|$/) + 1;
    return { file: path.relative(this.directory, file), line, column };
  }

  /** The text, with its comments, strings and imports blanked. */
  private readonly code = memoize((file: string): string =>
    readFileSync(file, 'utf8').replaceAll(
      /\/\*[^]*?\*\/|\/\/.*|"""[^]*?"""|"(?:\\.|[^"\\\n])*"|^import .*/gm,
      (text) => text.replaceAll(/./g, ' '),
    ),
  );

  /** Sources lie under the config's folder, or in the module or beside the folder that holds the classes. */
  private readonly all = once((): string[] => {
    const modules = this.classFolders
      .filter((folder) => !folder.startsWith(`${this.directory}/`))
      .map((folder) => path.join(/^(.*)\/(build|target)\//.exec(folder)?.[1] ?? path.dirname(folder), 'src'));
    return [...new Set([this.directory, ...modules])].flatMap(jvmSourcesIn);
  });
}

/** The first mention of the word from where its class is declared, or else above it, where annotations stand. */
function declarationLine(code: string, { type, word }: Place): number {
  const whole = (name: string): string => `(?<![\\w$])${name.replaceAll(/\W/g, '.')}(?![\\w$])`;
  const declared = new RegExp(`\\b(class|interface|record|enum)\\s+${whole(type.replace(/.*[.$]\d*/, ''))}`);
  const start = Math.max(code.search(declared), 0);
  const mention = new RegExp(whole(word));
  const after = code.slice(start).search(mention);
  const before = code.search(mention);
  return code.slice(0, after >= 0 ? start + after : before >= 0 ? before : start).split('\n').length;
}
