const SYSTEMS = 'POSTGRES(?:QL)?|MYSQL|MARIADB|MONGO(?:DB)?|KAFKA|RABBIT(?:MQ)?|AMQP|NATS|REDIS|VALKEY|MQTT';
const ADDRESSES =
  'URLS?|URI|DSN|HOSTS?|HOSTNAME|PORT|SOCKET|SERVERS?|BROKERS?|ADDR(?:ESS(?:ES)?)?|CONNECTION_?STRING';
const NAMES_A_SERVER = new RegExp(
  `^PG(?!P_)|^SPRING_DATASOURCE_|BOOTSTRAP_?SERVERS?$|(?:^|_)(?:DB|DATABASE|DATASOURCE|BROKER|${SYSTEMS})_(?:\\w+_)?(?:${ADDRESSES})$`,
  'i',
);
const HOLDS_AN_ADDRESS = new RegExp(
  `\\b(?:(?:${SYSTEMS})s?(?:\\+\\w+)?://|(?:jdbc|r2dbc):\\w+:)|\\b(?:host|server)=.*\\b(?:dbname|database)=|bootstrap[.-]servers`,
  'i',
);
const POSTGRES_URL = /^(jdbc:)?postgres(?:ql)?(?:\+\w+)?:(?=\/\/)/i;

/** The suite's variable that takes the place of each of these. */
const TWINS: [RegExp, string][] = [
  [/^(PG|DB_|DATABASE_|POSTGRES_)HOST$/, 'OUTBOX_DATABASE_HOST'],
  [/^(PG|DB_|DATABASE_|POSTGRES_)PORT$/, 'OUTBOX_DATABASE_PORT'],
  [/^(PGDATABASE|(DB|DATABASE)_(NAME|DATABASE)|POSTGRES_DB)$/, 'OUTBOX_DATABASE_NAME'],
  [/^(PG|DB_|DATABASE_|POSTGRES_|SPRING_DATASOURCE_)USER(NAME)?$/, 'OUTBOX_DATABASE_USER'],
  [/^(PG|DB_|DATABASE_|POSTGRES_|SPRING_DATASOURCE_)PASSWORD$/, 'OUTBOX_DATABASE_PASSWORD'],
  [/BOOTSTRAP_?SERVERS?$|KAFKA_BROKERS?$/, 'OUTBOX_KAFKA_BROKERS'],
];

/**
 * `own`, over what takes the place of each inherited variable that names a database or a broker: the check's own,
 * or `undefined`, which removes it. The first is better, since a `.env` file fills in only what is unset.
 */
export function safeEnvironment(
  inherited: NodeJS.ProcessEnv,
  own: NodeJS.ProcessEnv = {},
): NodeJS.ProcessEnv {
  const replaced: NodeJS.ProcessEnv = { DATABASE_URL: own.OUTBOX_DATABASE_URL };
  // With none of these, libpq goes to the machine's own server. With only some, it cannot log in.
  const libpq = { PGHOST: '', PGPORT: '', PGDATABASE: '', PGUSER: '', PGPASSWORD: '' };
  for (const [name, value = ''] of Object.entries({ ...libpq, ...inherited })) {
    const twin = TWINS.find(([pattern]) => pattern.test(name))?.[1];
    if (twin) replaced[name] = own[twin];
    else if (POSTGRES_URL.test(value)) replaced[name] = spelledLike(value, own.OUTBOX_DATABASE_URL);
    else if (NAMES_A_SERVER.test(name) || HOLDS_AN_ADDRESS.test(value)) replaced[name] ??= undefined;
  }
  return { ...replaced, ...own };
}

function spelledLike(model: string, databaseUrl?: string): string | undefined {
  if (!databaseUrl) return undefined;
  const [scheme = '', jdbc] = POSTGRES_URL.exec(model) ?? [];
  if (!jdbc) return databaseUrl.replace(POSTGRES_URL, scheme);
  const { host, pathname, username, password } = new URL(databaseUrl);
  return `${scheme}//${host}${pathname}?user=${username}&password=${password}`;
}
