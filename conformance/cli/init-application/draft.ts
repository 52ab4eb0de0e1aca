import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import type { BlackBoxConfig, ProgramConfig } from '../../checks/black-box/config/black-box-config';
import { Addresses } from './addresses';
import { envFile, readCompose, UNSET, type ComposeService } from './compose-file';
import { findFiles } from './documents';
import { draftRequest } from './openapi';
import { portOf, rolesOf, type Roles } from './roles';
import { NOWHERE, STAND_IN } from './secrets';

const COMPOSE_FILES = ['**/{docker-,}compose{,[.-]*}.{yaml,yml}'];
const MIGRATIONS = ['*.up.sql', 'V*__*.sql'];
const FIRST_SCRIPTS = '/docker-entrypoint-initdb.d';

/** A black-box config for the project in a folder, with what was guessed and what is left to do. */
export class Draft {
  readonly guesses: string[] = [];
  readonly blanks: string[] = [];
  readonly config: BlackBoxConfig;
  /** What to run before the first run. */
  readonly prepare: string[] = [];
  private readonly built = new Set<string>();
  private readonly roles: Roles;

  constructor(private readonly directory: string) {
    const files = findFiles(directory, COMPOSE_FILES);
    const readings = files.slice(0, 1).map((file) => ({ file, services: readCompose(file) }));
    // The nearest may hold only the database and the broker.
    const hasApplication = ({ services }: (typeof readings)[number]): boolean =>
      !!rolesOf(services).application;
    for (const file of files.slice(1))
      if (!readings.some(hasApplication)) readings.push({ file, services: readCompose(file) });
    const { file, services = [] } = readings.find(hasApplication) ?? readings[0] ?? {};
    const { application, relay, sides, kind, database } = (this.roles = rolesOf(services));
    if (file)
      this.guesses.push(`The services are those of ${this.relative(file)}, and the destination is ${kind}.`);
    if (file && !database)
      this.blanks.push('The compose file has no PostgreSQL, and the suite needs an outbox in PostgreSQL.');
    if (kind === 'http')
      this.blanks.push(
        'destination: no broker was found. Name yours, or have the application post to {{sinkUrl}}.',
      );
    const sideServices = Array.from(
      sides,
      ([name, one]) => [name, this.program(`sideServices.${name}`, one, portOf(one))] as const,
    );
    this.config = {
      setup: this.setup(),
      application: application ? this.application(application) : this.unknownApplication(),
      relay: relay && this.program('relay', relay),
      sideServices: sides.size > 0 ? Object.fromEntries(sideServices) : undefined,
      append: { http: this.request() },
      destination: { kind },
      promises: { ordering: 'none', instances: 'one' },
    };
    this.blanks.push('promises: these are the weakest. State what your service promises.');
    if (file && this.built.size > 0)
      this.prepare.push(
        `docker compose --file ${JSON.stringify(this.relative(file))} build ${[...this.built].join(' ')}`,
      );
  }

  private relative(file: string): string {
    return path.relative(this.directory, file).replaceAll(path.sep, '/');
  }

  private application(service: ComposeService): ProgramConfig {
    // A debugger's port or a metrics port may come first.
    const port = (
      service.ports.find(({ inside }) => /^(80|[3458]0\d\d)$/.test(String(inside)) && inside !== 5005) ??
      service.ports[0]
    )?.inside;
    if (!port) this.blanks.push('application.port: the compose file names none, so 8080 is a guess.');
    const program = this.program('application', service, port ?? 8080);
    if (!JSON.stringify(program).includes('{{database'))
      this.blanks.push(
        'application.env: nothing names the database. Give it {{databaseUrl}}, and the broker {{brokerUrl}}.',
      );
    return program;
  }

  private unknownApplication(): ProgramConfig {
    this.blanks.push(
      'application: give the command that starts it, or its image, and the variables that it reads.',
    );
    const { kind } = this.roles;
    const [name, value] =
      { http: ['SINK_URL', 'sinkUrl'], kafka: ['KAFKA_BROKERS', 'kafkaBrokers'] }[kind] ?? [];
    const destination = { [name ?? 'BROKER_URL']: `{{${value ?? 'brokerUrl'}}}` };
    const example = this.environment('application', envFile(path.join(this.directory, '.env.example')));
    return {
      command: ['your-start-command'],
      env: { PORT: '{{freePort}}', ...(example ?? { DATABASE_URL: '{{databaseUrl}}', ...destination }) },
    };
  }

  private program(key: string, service: ComposeService, port?: number): ProgramConfig {
    const { name, image, isBuilt, unread } = service;
    this.guesses.push(`${key} is the service ${name}.`);
    if (isBuilt) this.built.add(name);
    if (unread[0])
      this.blanks.push(
        `${key}: a config has no place for its ${unread.join(', ')}. See that the image runs without.`,
      );
    const command = new Addresses(this.roles).command(service.command);
    if ([STAND_IN, NOWHERE, UNSET].some((mark) => command.join().includes(mark)))
      this.blanks.push(`${key}.command: a secret, an outside address or an unset variable was replaced.`);
    return {
      image,
      command: command[0] ? command : undefined,
      port,
      env: this.environment(key, service.env),
    };
  }

  private environment(key: string, given: ComposeService['env']): Record<string, string> | undefined {
    const all = Object.entries(new Addresses(this.roles).environment(given));
    // An exporter that finds no collector holds up each shutdown.
    const env = all.filter(([name, value]) => !(name.startsWith('OTEL_') && value?.includes(NOWHERE)));
    if (env.length < all.length) env.push(['OTEL_SDK_DISABLED', 'true']);
    const tell = (what: string, test: (value?: string) => boolean | undefined): void => {
      const names = env.filter(([, value]) => test(value)).map(([name]) => name);
      if (names[0]) this.blanks.push(`${key}.env: ${what}: ${names.join(', ')}.`);
    };
    tell('left out, since only the shell or a private file has the value', (value = UNSET) =>
      value.includes(UNSET),
    );
    tell('a stand-in takes the place of a secret in', (value) => value?.includes(STAND_IN));
    tell(`${NOWHERE} takes the place of an address outside the run in`, (value) => value?.includes(NOWHERE));
    const kept = env.flatMap(([name, value = UNSET]) =>
      value.includes(UNSET) ? [] : [[name, value] as const],
    );
    return kept[0] && Object.fromEntries(kept);
  }

  private setup(): BlackBoxConfig['setup'] {
    const { database, migration } = this.roles;
    const scripts = (database?.mounts ?? [])
      .filter(({ source, target }) => target.startsWith(FIRST_SCRIPTS) && existsSync(source))
      .sort((a, b) => a.target.localeCompare(b.target))
      .flatMap(({ source }) => (statSync(source).isDirectory() ? findFiles(source, ['*']).sort() : [source]))
      .map((file) => this.relative(file));
    const sqlFile = scripts.filter((file) => file.endsWith('.sql'));
    if (sqlFile[0])
      this.guesses.push(
        `setup runs what ${String(database?.name)} has in ${FIRST_SCRIPTS}, in a database that the suite makes.`,
      );
    for (const file of scripts.filter((one) => /\.(sh|gz)$/.test(one)))
      this.blanks.push(`setup: ${file} is not SQL, and was left out.`);
    // A migration tool's image gets no volume, so its plain SQL is run without it.
    const mounted = (migration?.mounts ?? []).flatMap(({ source }) =>
      MIGRATIONS.filter((glob) => findFiles(source, [glob])[0]).map((glob) =>
        path.posix.join(this.relative(source), glob),
      ),
    );
    if (mounted[0])
      this.guesses.push(`setup runs the files that the service ${String(migration?.name)} is given.`);
    const tool = migration && !mounted[0] ? this.program('setup', migration) : undefined;
    sqlFile.push(...mounted);
    if (!sqlFile[0] && !tool) {
      this.guesses.push('The application makes its own tables. If not, add a setup.');
      return undefined;
    }
    // Set-up is given no broker, and may insist on the variable.
    const withoutBroker = JSON.stringify(tool ?? {}).replace(
      /\{\{(?:kafkaBrokers|broker(\w+))\}\}/g,
      (_, part?: string) => (part === 'Port' ? '1' : NOWHERE),
    );
    return { sqlFile: sqlFile[0] ? sqlFile : undefined, ...(JSON.parse(withoutBroker) as ProgramConfig) };
  }

  private request(): NonNullable<BlackBoxConfig['append']['http']> {
    const found = draftRequest(this.directory, this.roles.application?.name);
    if (!found) {
      this.blanks.push(
        'append.http: give a request that causes an event, with {{marker}} in a text that its message will hold.',
      );
      return { path: '/your-path', body: { name: '{{marker}}' } };
    }
    const { file, http, others, isMarked, needsLogin } = found;
    const more = others[0] ? ` It also has ${others.slice(0, 5).join(', ')}.` : '';
    this.guesses.push(
      `POST ${http.path} of ${this.relative(file)} causes an event${isMarked ? ', whose message holds the {{marker}}' : ''}.${more}`,
    );
    if (!isMarked)
      this.blanks.push('append.http: its body has no free text. Put {{marker}} in, or give "id".');
    if (/(?<!\{)\{\w+\}/.test(http.path))
      this.blanks.push('append.http.path: fill in its parameters, with "first" and "keep".');
    if (needsLogin)
      this.blanks.push('append.http: it needs a login. Give "headers", or sign in under "first".');
    return http;
  }
}
