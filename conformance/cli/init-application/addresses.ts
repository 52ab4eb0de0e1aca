import type { Variable } from './compose-file';
import type { Roles } from './roles';
import { harmless, isLocalHost, isSecretName, NOWHERE, STAND_IN } from './secrets';

const URL =
  /\b((?:jdbc:|r2dbc:(?:pool:)?)?[a-z][\w+]*):\/\/(?:([^\s,]*)@)?([^\s/?;,"':]*)(?::(\w+))?(\/[^\s?;,"']*)?(\?[^\s"']*)?/gi;
const HOST_AND_PORT = /(?<![\w.:/{}-])([a-z][\w.-]*|[\d.]{7,}):(\d{2,5})\b/gi;
const SETTING =
  /(?<=^|[;\s])(host|server|data source|port|database|dbname|user(?: ?id|name)?|uid|password|pwd)(\s*=\s*)('[^']*'|"[^"]*"|[^;]*?(?=;|\s+\w+=|\s*$))/gi;
const SAFE_PARAMETER =
  /^(schema|currentSchema|search_path|sslmode=disable|directConnection|authSource|replicaSet)\b/;

/** What a name stands for, by its end. */
const PARTS = {
  Host: /(host(name)?s?|servers?|data source|addr(ess(es)?)?|brokers?|endpoint|domain|ur[li]s?|dsn|nodes)$/i,
  Port: /port$/i,
  User: /(user([ _]?(id|name))?|uid|login)$/i,
  Password: /(pass(word)?|pwd)$/i,
  Name: /(dbname|name|db|database)$/i,
};
const NAMES_POSTGRES = /(^|_|\.)(pg|db|database|datasource|postgres(ql)?|r2dbc|flyway|liquibase)$/i;
const NAMES_A_BROKER: Record<string, RegExp | undefined> = {
  kafka: /kafka|bootstrap/i,
  rabbitmq: /(rabbit(mq)?|amqp|rmq)$/i,
  nats: /nats$/i,
  redis: /redis$/i,
};

function partsOf(name: string): { part?: string; stem: string } {
  const [part, pattern = /$/] = Object.entries(PARTS).find(([, end]) => end.test(name)) ?? [];
  return { part, stem: name.replace(pattern, '').replace(/[_.:]+$/, '') };
}

/** Turns the addresses in a service's variables and command into placeholders, and lets no secret or outside host through. */
export class Addresses {
  constructor(private readonly roles: Roles) {}

  /** A private variable is left out unless it is plainly harmless. */
  environment(env: Readonly<Record<string, Variable>>): Record<string, string | undefined> {
    const targets = new Map<string, string | undefined>();
    for (const [name, { value }] of Object.entries(env)) {
      const { part, stem } = partsOf(name);
      const target = /\{\{(\w+?)(Host|Url)\}\}/.exec(this.text(value))?.[1] ?? this.roles.targetOf(value);
      if (part === 'Host' && stem && target) targets.set(stem, target);
    }
    const translated = Object.entries(env).map(([name, { value, isPrivate }]) => {
      const { stem } = partsOf(name);
      const result = this.variable(name, value, targets.get(stem) ?? this.targetByName(stem));
      const isPlain =
        /^(\d{1,6}(\.\d+)?(ms|s|m|h)?|true|false|)$|^([\w+:]+:\/\/)?(\{\{\w+\}\}[:@/]?)+(\?.*)?$|^(\w[\w ]*=(\{\{\w+\}\}|disable|true|false|\d{1,4})[; ]*)+$/i.test(
          result,
        );
      return [name, !isPrivate || isPlain || result === STAND_IN ? result : undefined] as const;
    });
    return Object.fromEntries(translated);
  }

  command(words: readonly string[]): string[] {
    const followsSecret = (at: number): boolean =>
      /^-[\w-]+$/.test(words[at - 1] ?? '') && isSecretName(words[at - 1] ?? '');
    return words.map((word, at) => (followsSecret(at) && !word.startsWith('-') ? STAND_IN : this.text(word)));
  }

  private targetByName(stem: string): string | undefined {
    if (NAMES_A_BROKER[this.roles.kind]?.test(stem)) return 'broker';
    return NAMES_POSTGRES.test(stem) && !/mongo|redis|mysql|maria|dynamo/i.test(stem)
      ? 'database'
      : undefined;
  }

  private variable(name: string, value: string, sibling?: string): string {
    const { part } = partsOf(name);
    const text = this.text(value);
    const isKafka = (target?: string): boolean => target === 'broker' && this.roles.kind === 'kafka';
    if (text.includes('{{')) return text;
    if (part === 'Host') {
      const target = this.roles.targetOf(value) ?? sibling;
      if (!target)
        return /^[a-z][\w.-]*$/i.test(value) &&
          !isLocalHost(value) &&
          !/^(true|false|UNSET_VARIABLE)$/i.test(value)
          ? NOWHERE
          : text;
      if (isKafka(target) && !/host(name)?$/i.test(name)) return '{{kafkaBrokers}}';
      if (/(ur[li]|dsn)$/i.test(name) && /^(database|broker)$/.test(target))
        return /datasource|flyway|liquibase/i.test(name)
          ? this.text('jdbc:postgresql://any/any')
          : `{{${target}Url}}`;
      return /:\d+$/.test(value) ? `{{${target}Host}}:{{${target}Port}}` : `{{${target}Host}}`;
    }
    const known =
      sibling === 'database'
        ? /./
        : sibling === 'broker' && !isKafka(sibling)
          ? /Port|User|Password/
          : /Port/;
    if (sibling && part && known.test(part)) return `{{${sibling}${part}}}`;
    const isSetting = /^(\d{1,4}[a-z]{0,2}|true|false|)$/i.test(value) && part !== 'Password';
    return isSecretName(name) && value && !isSetting ? STAND_IN : text;
  }

  private text(given: string): string {
    const text = this.connectionString(given) ?? given;
    const pieces: string[] = [];
    // Each URL is set aside, so that nothing takes its login for a host and a port.
    const rest = text
      .replace(URL, (_, ...found: (string | undefined)[]) => `\0${pieces.push(this.url(found)) - 1}\0`)
      .replace(HOST_AND_PORT, (_, host: string, port: string) => this.address(host, port));
    const whole = harmless(rest).replace(/\0(\d+)\0/g, (_, at: string) => pieces[Number(at)] ?? '');
    return whole.replace(/((?:\w+:\/\/)?\{\{\w+\}\})(,\s*\1)+/g, '$1');
  }

  private address(host: string, port?: string): string {
    const target = this.roles.targetOf(host, port);
    if (target === 'broker' && this.roles.kind === 'kafka') return '{{kafkaBrokers}}';
    if (target) return `{{${target}Host}}:{{${target}Port}}`;
    return (isLocalHost(host) ? host : NOWHERE) + (port ? `:${port}` : '');
  }

  private url([scheme = '', login, host = '', port, route = '', query = '']: (string | undefined)[]): string {
    const parameters = query
      .slice(1)
      .split('&')
      .flatMap((parameter) => {
        const { part } = partsOf(parameter.replace(/=.*/, ''));
        if (scheme.includes('postgres') && (part === 'User' || part === 'Password'))
          return parameter.replace(/=.*/, `={{database${part}}}`);
        return SAFE_PARAMETER.test(parameter) ? parameter : [];
      });
    const kept = parameters.length > 0 ? `?${parameters.join('&')}` : '';
    const target = this.roles.targetOf(host, port);
    if (/postgres|postgis/.test(scheme) || target === 'database') {
      if (/^postgres(ql)?$/.test(scheme) && !kept) return '{{databaseUrl}}';
      const user = login || !scheme.includes(':') ? '{{databaseUser}}:{{databasePassword}}@' : '';
      return `${scheme}://${user}{{databaseHost}}:{{databasePort}}${route.length > 1 ? '/{{databaseName}}' : route}${kept}`;
    }
    const { kind } = this.roles;
    const isTheBrokers =
      kind === 'rabbitmq' ? scheme.includes('amqp') : scheme.startsWith(kind) && kind !== 'http';
    if (kind !== 'kafka' && isTheBrokers) return '{{brokerUrl}}';
    const address = this.address(host, port);
    if (address.startsWith(NOWHERE)) return `${scheme}://${NOWHERE}`;
    const user = login ? `${login.includes(':') ? login.replace(/:.*/, `:${STAND_IN}`) : STAND_IN}@` : '';
    return `${scheme}://${user}${address}${harmless(route)}${kept}`;
  }

  /** `Host=db;Port=5432;…` as in .NET, or `host=db port=5432 …` as in libpq. */
  private connectionString(text: string): string | undefined {
    const settings = new Map(
      [...text.matchAll(SETTING)].map(([, key = '', , value = '']) => [partsOf(key).part, value]),
    );
    const host = settings.get('Host');
    if (host === undefined) return undefined;
    const target =
      this.roles.targetOf(host.replace(/[:,].*/, ''), settings.get('Port')) ??
      (settings.has('Name') && 'database');
    const isShared = target === 'database' || target === 'broker';
    const filled = text.replace(SETTING, (whole, key: string, equals: string) => {
      const { part = '' } = partsOf(key);
      if (!target) return part === 'Host' ? key + equals + NOWHERE : whole;
      const hasPlaceholder = target === 'database' || (isShared && part !== 'Name') || /Host|Port/.test(part);
      return hasPlaceholder ? `${key}${equals}{{${target}${part}}}` : whole;
    });
    if (!target || settings.has('Port')) return filled;
    return filled.replace(/Host\}\}/, `$&${text.includes(';') ? ';' : ' '}port={{${target}Port}}`);
  }
}
