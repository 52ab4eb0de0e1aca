import { cpSync, existsSync, lstatSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Option, type Command } from 'commander';
import type { Config } from '../config/define-config';
import { configsIn } from '../config/load-config';
import { SetupError } from '../harness/check';
import { packageFile } from '../support/package-file';
import { Draft } from './init-application/draft';
import { ENTRIES, FOLDERS, LANGUAGES, skeletonOf, sourcesOf, SUBJECTS, TOPICS_ENTRY } from './init-skeletons';
import { BUILD_TOOLS, initSpring } from './init-spring';

interface Choice {
  language: (typeof LANGUAGES)[number];
  subject: (typeof SUBJECTS)[number];
  framework?: 'spring';
  buildTool?: (typeof BUILD_TOOLS)[number];
}

const CONFIG_FILE = 'outbox-conformance.config.json';
const BUILD_OUTPUT = ['target', '.venv', '__pycache__'];

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description(
      'write a config for your service, or one with a working driver, adapter, consumer or catalog',
    )
    .argument('[directory]', 'where to write them', '.')
    .addOption(new Option('--language <name>', 'of the skeleton').choices(LANGUAGES).default('typescript'))
    .addOption(new Option('--subject <kind>', 'what you want to check').choices(SUBJECTS).default('relay'))
    .addOption(
      new Option(
        '--framework <name>',
        'gate the application here, or write an example where there is none',
      ).choices(['spring']),
    )
    .addOption(
      new Option('--build-tool <name>', 'for --framework (default: the one in use, or gradle)').choices(
        BUILD_TOOLS,
      ),
    )
    .action((directory: string, choice: Choice) => console.log(init(directory, choice)));
}

/** Writes new files only, and returns what to tell the user. */
function init(directory: string, { language, subject, framework, buildTool }: Choice): string {
  if (existsSync(directory) && !statSync(directory).isDirectory()) {
    throw new SetupError(`${directory} is a file. Name a folder.`);
  }
  if (framework && subject !== 'relay' && subject !== 'contracts')
    throw new SetupError(
      '--framework spring gates the relay and its adapter. The one other subject that it takes is contracts.',
    );
  if (framework) return initSpring(directory, buildTool, subject === 'contracts');
  if (buildTool) throw new SetupError('--build-tool goes with --framework spring.');
  const howToRun = (prepare: readonly string[]): string[] => [
    `\nRun it${directory === '.' ? '' : ` in ${directory}`}:`,
    ...[...prepare, 'npx outbox-conformance run'].map((command) => `  ${command}`),
  ];
  if (subject === 'topics')
    return [
      writeConfig(directory, TOPICS_ENTRY),
      '\nPut in your brokers and topics, and set KAFKA_USERNAME and KAFKA_PASSWORD. The cluster is only read.',
      ...howToRun(['npx outbox-conformance doctor']),
    ].join('\n');
  if (subject === 'black-box') {
    const { config, guesses, blanks, prepare } = new Draft(path.resolve(directory));
    const list = (title: string, lines: string[]) => [`\n${title}:`, ...lines.map((line) => `  ${line}`)];
    const written = writeConfig(directory, { blackBox: config });
    return [
      written,
      ...list('Guessed', guesses),
      ...list('Left to fill in or check', blanks),
      ...howToRun(prepare),
    ].join('\n');
  }

  const { launch, prepare, edit } = skeletonOf(subject, language);
  const folder = path.join(directory, FOLDERS[subject]);
  if (lstatSync(folder, { throwIfNoEntry: false })) {
    throw new SetupError(`${folder} exists, so nothing was written. Move it away, or name another folder.`);
  }
  copySkeleton(sourcesOf(subject, language), folder);

  return [
    `Wrote ${folder}${path.sep}`,
    writeConfig(directory, ENTRIES[subject](launch)),
    ...howToRun(prepare),
    `\nThat checks a sample ${subject === 'contracts' ? 'catalog and encoder' : subject}. To check yours, edit ${edit}`,
  ].join('\n');
}

function writeConfig(directory: string, entry: Config): string {
  const config = JSON.stringify(entry, null, 2);
  const [existing] = configsIn(directory);
  if (existing) return `Kept ${existing}. Add this to it:\n${config}`;
  const file = path.join(directory, CONFIG_FILE);
  mkdirSync(directory, { recursive: true });
  writeFileSync(file, `${config}\n`, { flag: 'wx' });
  return `Wrote ${file}`;
}

function copySkeleton(sources: readonly string[], folder: string): void {
  const filter = (file: string) => ![...BUILD_OUTPUT, CONFIG_FILE, 'reports'].includes(path.basename(file));
  for (const source of sources) cpSync(packageFile(source), folder, { recursive: true, filter });
  writeFileSync(path.join(folder, '.gitignore'), BUILD_OUTPUT.map((name) => `${name}/\n`).join(''));
}
