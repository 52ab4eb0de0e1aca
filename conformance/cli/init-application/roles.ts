import type { ComposeService } from './compose-file';

/** The first that the application uses is the destination. Redis is last, since it is more often a cache. */
const BROKERS = {
  kafka: /^(cp-)?kafka(-native|-?\d+)?$|^(cp-server|confluent-local|redpanda)$/,
  rabbitmq: /^rabbit(mq)?(-|$)(?!.*(exporter|init|setup))/,
  nats: /^nats$/,
  redis: /^(redis|valkey)(-stack(-server)?)?$/,
};
const POSTGRES = /^(postgres(ql)?|postgis|pgvector|timescaledb(-ha)?|pgbouncer)$/;
/** Nothing needs these in order to run. */
const ONLOOKER =
  /otel|opentelemetry|jaeger|zipkin|lgtm|tempo$|loki|grafana|prometheus|exporter|admin(er|\d)?$|[-_]ui$|console|kafdrop|dashboard|^seq$|flower/;
const MIGRATES = /migrat|flyway|liquibase/;
const RELAYS = [
  /relay|dispatcher|publisher|debezium|outbox[-_.]?(worker|processor|poller|sender)/,
  /outbox|producer/,
  /worker/,
];
const USUAL_PORTS = {
  redis: 6379,
  valkey: 6379,
  mongo: 27017,
  memcached: 11211,
  'schema-registry': 8081,
  elasticsearch: 9200,
  minio: 9000,
};

export interface Roles {
  readonly application?: ComposeService;
  readonly relay?: ComposeService;
  readonly migration?: ComposeService;
  readonly database?: ComposeService;
  readonly kind: string;
  /** By the name that begins their placeholders. */
  readonly sides: ReadonlyMap<string, ComposeService>;
  /** How the placeholders begin for what has this address: `database`, `broker`, or a side service's name. */
  targetOf(host: string, port?: string): string | undefined;
}

const isPostgres = ({ product, isBuilt, env, ports }: ComposeService): boolean =>
  POSTGRES.test(product) ||
  (isBuilt && 'POSTGRES_PASSWORD' in env && ports.some(({ inside }) => inside === 5432));
const looksOn = ({ name, product }: ComposeService): boolean => ONLOOKER.test(product) || ONLOOKER.test(name);
const kindOf = ({ product }: ComposeService): string | undefined =>
  Object.entries(BROKERS).find(([, pattern]) => pattern.test(product))?.[0];
const camelCase = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^a-z\d]+(.?)/g, (_, next: string) => next.toUpperCase())
    .replace(/^(?=\d|(database|broker|free)$)/, 'side');

export const portOf = ({ product, ports }: ComposeService): number | undefined =>
  Object.entries(USUAL_PORTS).find(([name]) => product.includes(name))?.[1] ?? ports[0]?.inside;

function mentions({ env, command }: ComposeService, other: ComposeService): boolean {
  const addresses = Object.entries(env).filter(
    ([name]) => !/(user(name)?|pass(word)?|_db|(?<!host)name)$/i.test(name),
  );
  const words = [...addresses.map(([, { value }]) => value), ...command].flatMap((text) =>
    text.replace(/[\w+]+:\/\/(\S*@)?/g, ' ').split(/[^\w.-]+/),
  );
  return other.hosts.some((host) => words.includes(host));
}

/** Guesses what each service of a compose file is to the suite. */
export function rolesOf(services: readonly ComposeService[]): Roles {
  const uses = (one: ComposeService | undefined, other: ComposeService): boolean =>
    !!one && one !== other && (mentions(one, other) || one.dependsOn.includes(other.name));
  const databases = services.filter(isPostgres);
  const rest = services.filter((one) => !isPostgres(one) && !kindOf(one) && !looksOn(one));
  const migrates = ({ name, product }: ComposeService): boolean => MIGRATES.test(`${name} ${product}`);
  const usesDatabase = (one: ComposeService): boolean => databases.some((database) => uses(one, database));
  const own = rest.filter((one) => !migrates(one) && (one.isBuilt || usesDatabase(one)));
  const fitness = (one: ComposeService): number =>
    2 * Number(one.ports.length > 0) +
    2 * Number(usesDatabase(one)) +
    Number(one.isBuilt) +
    Number(/api|app|web$|backend/.test(one.name)) -
    3 *
      Number(
        /worker|consumer|relay|dispatcher|publisher|debezium|connect|mock|front|keycloak|test/.test(one.name),
      );
  const [application] = own.filter((one) => fitness(one) > 1).sort((a, b) => fitness(b) - fitness(a));
  const database = databases.find((one) => uses(application, one)) ?? databases[0];
  const sharesDatabase = (one: ComposeService): boolean =>
    !!database && (uses(one, database) || !usesDatabase(one));
  const beside = application ? own.filter((one) => one !== application && sharesDatabase(one)) : [];
  const title = ({ name, command }: ComposeService): string => `${name} ${command.join(' ')}`;
  const clocks = beside.filter((one) => /\bbeat\b/.test(title(one)) && !/\bworker\b/.test(title(one)));
  const senders = beside.filter((one) => !clocks.includes(one) && !/consumer|inbox/.test(one.name));
  const [relay] = RELAYS.flatMap((pattern) => senders.filter((one) => pattern.test(title(one))));
  const migration = rest.filter(migrates).find(sharesDatabase);

  const brokers = Object.keys(BROKERS).flatMap((kind) => services.filter((one) => kindOf(one) === kind));
  const isUsed = (one: ComposeService): boolean =>
    kindOf(one) !== 'redis' && (uses(relay, one) || uses(application, one));
  const [broker] = [...brokers.filter(isUsed), ...brokers];
  const kind = (broker && kindOf(broker)) ?? 'http';

  const needed = new Set([application, relay, migration, ...clocks]);
  const candidates = services.filter((one) => !isPostgres(one) && kindOf(one) !== kind && !looksOn(one));
  for (const user of needed)
    for (const one of candidates)
      if (portOf(one) && uses(user, one) && (!one.isBuilt || (user && mentions(user, one)))) needed.add(one);
  for (const one of [application, relay, migration, undefined]) needed.delete(one);
  // What was found last is needed by the others, and so starts first.
  const sides = new Map(
    [...needed].reverse().flatMap((one) => (one ? [[camelCase(one.name), one] as const] : [])),
  );

  const targetOf = (host: string, port?: string): string | undefined => {
    const isLocal = /^(localhost|127\.0\.0\.1|host\.docker\.internal)$/.test(host);
    const found = services.find(({ hosts, ports }) =>
      isLocal ? ports.some(({ published }) => published === Number(port)) : hosts.includes(host),
    );
    if (!found) return undefined;
    if (isPostgres(found)) return 'database';
    return kindOf(found) === kind
      ? 'broker'
      : [...sides].find(([, one]) => one === found && portOf(one))?.[0];
  };
  return { application, relay, migration, database, kind, sides, targetOf };
}
