export const LANGUAGES = ['typescript', 'java', 'python'] as const;
export const SUBJECTS = ['relay', 'adapter'] as const;

export interface Skeleton {
  /** Folders and files of this package that are copied into the skeleton's folder. */
  readonly sources: readonly string[];
  /** How the config starts it. */
  readonly launch: { module: string } | { command: string[] };
  /** What to run once before the first run, in the config's folder. */
  readonly prepare: readonly string[];
  /** The file to point at the user's own code. */
  readonly edit: string;
}

const java = (folder: string, sources: string[], mainClass: string): Skeleton => ({
  sources,
  launch: {
    command: [
      'java',
      '-XX:TieredStopAtLevel=1',
      '-cp',
      `${folder}/target/classes:${folder}/target/lib/*`,
      mainClass,
    ],
  },
  prepare: ['npx outbox-conformance install-java', `mvn --quiet --file ${folder}/pom.xml compile`],
  edit: `${folder}/src/main/java/${mainClass.replaceAll('.', '/')}.java`,
});

const python = (folder: string, sources: string[], script: string): Skeleton => ({
  sources,
  launch: { command: [`${folder}/.venv/bin/python`, `${folder}/${script}`] },
  prepare: [
    `python3 -m venv ${folder}/.venv`,
    `${folder}/.venv/bin/pip install --quiet -r ${folder}/requirements.txt`,
  ],
  edit: `${folder}/${script}`,
});

const typescript = (folder: string, sources: string[], file: string, prepare: string[] = []): Skeleton => ({
  sources,
  launch: { module: `./${folder}/${file}` },
  prepare,
  edit: `${folder}/${file}`,
});

export const FOLDERS = { relay: 'outbox-driver', adapter: 'outbox-adapter' };

export const SKELETONS = {
  relay: {
    typescript: typescript(FOLDERS.relay, ['templates/typescript-relay'], 'driver.ts'),
    java: java(FOLDERS.relay, ['templates/java-relay'], 'com.example.outbox.conformance.ConformanceDriver'),
    python: python(FOLDERS.relay, ['templates/python-relay'], 'driver.py'),
  },
  adapter: {
    typescript: typescript(FOLDERS.adapter, ['templates/typescript-adapter'], 'adapter.ts', [
      'npm install kafkajs',
    ]),
    java: java(FOLDERS.adapter, ['templates/java-adapter'], 'com.example.outbox.KafkaAdapter'),
    python: python(FOLDERS.adapter, ['templates/python-adapter'], 'adapter.py'),
  },
};
