import { read, scratchProject } from '../../../test-support/scratch-project';
import { cli } from '../../../test-support/skeleton';
import { settingsOf } from '../../checks/black-box/config/settings';
import { Draft } from './draft';
import { NOWHERE, STAND_IN } from './secrets';

const LOGIN = '{{databaseUser}}:{{databasePassword}}';
const SERVER = '{{databaseHost}}:{{databasePort}}';

const COMPOSE = `name: shop
x-shared: &shared
  build: .
  image: shop:\${TAG:-dev}
  environment: &env
    DATABASE_URL: postgres://shop:\${DB_PASSWORD}@db/shop
    AMQP_URL: amqp://guest:guest@mq:5672/
    CACHE: redis://the-cache:6379/1
services:
  db:
    image: postgres:17
    volumes: [./sql:/docker-entrypoint-initdb.d:ro, data:/var/lib/postgresql/data]
  mq: { image: 'rabbitmq:4-management' }
  the-cache: { image: 'redis:7', command: redis-server --requirepass hunter2 }
  tracing: { image: jaegertracing/jaeger, ports: [16686] }
  migrate: { <<: *shared, command: [shop, migrate] }
  beat: { <<: *shared, command: celery beat }
  worker: { <<: *shared, command: sh -c "celery worker" }
  web:
    <<: *shared
    depends_on: [tracing]
    ports: ['127.0.0.1:\${PORT:-80}:8000/tcp']
    environment: { <<: *env, WORKERS: 2 }
`;

const ORDER = {
  required: ['kind', 'lines', 'customerId'],
  properties: {
    id: { type: 'string', readOnly: true },
    kind: { type: 'string', enum: ['retail'] },
    customerId: { type: 'string', format: 'uuid' },
    name: { type: 'string', maxLength: 10 },
    note: { type: 'string' },
    lines: { type: 'array', items: { properties: { count: { type: 'integer', minimum: 2 } } } },
  },
};
const BODY = { kind: 'retail', customerId: '{{eventId}}', lines: [{ count: 2 }], note: '{{marker}}' };

/** Every draft must be a config that a run accepts. */
function draft(files) {
  const directory = scratchProject(files);
  const { config, blanks } = new Draft(directory);
  settingsOf(config, { directory, configFile: 'draft' });
  return { ...config, blanks: blanks.join('\n') };
}

const withVariables = (lines: string[], files = {}) =>
  draft({
    'compose.yaml': {
      services: {
        db: { image: 'postgres', container_name: 'orders-db', ports: ['5433:5432'] },
        kafka: { image: 'confluentinc/cp-kafka:7' },
        api: { build: '.', ports: [8080], environment: lines, env_file: Object.keys(files).slice(0, 1) },
      },
    },
    ...files,
  });

test.each([
  ['clean', COMPOSE],
  ['with a BOM and CRLF', `\uFEFF${COMPOSE.replaceAll('\n', '\r\n')}`],
])('finds the role of each service in a compose file: %s', (_, text) => {
  const env = {
    DATABASE_URL: '{{databaseUrl}}',
    AMQP_URL: '{{brokerUrl}}',
    CACHE: 'redis://{{theCacheHost}}:{{theCachePort}}/1',
  };
  const config = draft({ 'docker-compose.yml': text, 'sql/1.sql': 'SELECT 1', 'sql/2.sh': '' });
  expect(config).toMatchObject({
    setup: { sqlFile: ['sql/1.sql'], image: 'shop:dev', command: ['shop', 'migrate'] },
    application: { image: 'shop:dev', port: 8000, env: { ...env, WORKERS: '2' } },
    relay: { command: ['sh', '-c', 'celery worker'], env },
    destination: { kind: 'rabbitmq' },
    blanks: expect.stringContaining('sql/2.sh is not SQL'),
  });
  expect(config.sideServices).toEqual({
    theCache: { image: 'redis:7', command: ['redis-server', '--requirepass', STAND_IN], port: 6379 },
    beat: { image: 'shop:dev', command: ['celery', 'beat'], env },
  });
});

test.each([
  ['A=postgresql+asyncpg://u:p@ss@db:5432/x', `postgresql+asyncpg://${LOGIN}@${SERVER}/{{databaseName}}`],
  [
    'A=jdbc:postgresql://orders-db/x?password=p&currentSchema=s',
    `jdbc:postgresql://${SERVER}/{{databaseName}}?password={{databasePassword}}&currentSchema=s`,
  ],
  ['A=postgres://me:real@prod.example.com/x', '{{databaseUrl}}'],
  [
    'A=Server=db;Database=x;User Id=u;Password=p q',
    'Server={{databaseHost}};port={{databasePort}};Database={{databaseName}};User Id={{databaseUser}};Password={{databasePassword}}',
  ],
  [
    'A=host=localhost port=5433 dbname=x sslmode=disable',
    'host={{databaseHost}} port={{databasePort}} dbname={{databaseName}} sslmode=disable',
  ],
  ['A=kafka:9092,kafka:9093', '{{kafkaBrokers}}'],
  ['A=PLAINTEXT://kafka:9092', 'PLAINTEXT://{{kafkaBrokers}}'],
  ['KAFKA_BROKERS=${BROKERS}', '{{kafkaBrokers}}'],
  ['SPRING_DATASOURCE_USERNAME', '{{databaseUser}}'],
  ['PGPASSWORD=p', '{{databasePassword}}'],
  ['DB_TABLE_NAME=outbox', 'outbox'],
  ['ROUTING_KEY=orders.created', 'orders.created'],
  ['A=${UNSET:-${NEITHER:-5}}$$', '5$'],
  ['A=${HOME}', undefined],
  ['JWT_SECRET=real', STAND_IN],
  ['A=abcdefgh12345678abcdefgh', STAND_IN],
  ['A=-Xmx1g -Dapi.token=real', `-Xmx1g -Dapi.token=${STAND_IN}`],
  ['A=https://me:real@hooks.example.com/T0/real?key=real', `https://${NOWHERE}`],
  ['SMTP_HOST=mailer', NOWHERE],
  ['A=10.1.2.3', NOWHERE],
])('%s becomes %s', (line, value) => {
  expect(withVariables([line]).application.env?.[line.split('=')[0]]).toBe(value);
});

test('the parts of a login follow the host that they stand beside', () => {
  expect(
    withVariables(['STORE_HOST=db', 'STORE_PORT=5432', 'STORE_USER=db', 'PORT=8080']).application.env,
  ).toEqual({
    STORE_HOST: '{{databaseHost}}',
    STORE_PORT: '{{databasePort}}',
    STORE_USER: '{{databaseUser}}',
    PORT: '8080',
  });
});

test('turns OpenTelemetry off, since its collector is not run', () => {
  const { application } = withVariables(['OTEL_EXPORTER_OTLP_ENDPOINT=http://collector:4317']);
  expect(application.env).toEqual({ OTEL_SDK_DISABLED: 'true' });
});

test('takes no text from a private env file, and prefers its example', () => {
  const own = { '.env': 'BATCH=50\nTENANT=real\nDB=postgres://me:real@prod/x\n' };
  const { application, blanks } = withVariables(['A=${TENANT}'], own);
  expect(application.env).toEqual({ BATCH: '50', DB: '{{databaseUrl}}' });
  expect(blanks).toMatch(/left out.*: TENANT, A\./);
  expect(withVariables([], { ...own, '.env.example': 'TENANT=demo' }).application.env).toEqual({
    TENANT: 'demo',
  });
});

test('builds a request from OpenAPI 3, across files', () => {
  const post = (schema: string) =>
    `{ post: { requestBody: { content: { application/json: { schema: ${schema} } } } } }`;
  const { append } = draft({
    'api/openapi.yaml': `openapi: 3.1.0
servers: [{ url: 'https://shop.example.com/v1/' }]
paths:
  /login: ${post('{ properties: { name: { type: string } } }')}
  /orders: ${post('{ allOf: [{ $ref: "parts/order.json#/Order" }] }')}`,
    'api/parts/order.json': { Order: ORDER },
  });
  expect(append.http).toEqual({ path: '/v1/orders', body: BODY });
});

test('builds a request from Swagger 2, with a schema that holds itself', () => {
  const Order = { ...ORDER, properties: { ...ORDER.properties, parent: { $ref: '#/definitions/Order' } } };
  const parameters = [
    { in: 'body', schema: { $ref: '#/definitions/Order' } },
    { in: 'header', name: 'Idempotency-Key', type: 'string', required: true },
  ];
  const paths = { '/orders': { post: { parameters, security: [{ key: [] }] } } };
  const { append, blanks } = draft({
    'swagger.json': { swagger: '2.0', basePath: '/', paths, definitions: { Order } },
  });
  expect(append.http).toEqual({ path: '/orders', headers: { 'Idempotency-Key': '{{eventId}}' }, body: BODY });
  expect(blanks).toContain('it needs a login');
});

test('with neither file it writes blanks, and never over a config', () => {
  const project = scratchProject();
  const init = () => cli(['init', '--subject', 'black-box'], project).stdout;
  expect(init()).toMatch(/Wrote [^]*application: give the command[^]*append.http: give a request/);
  const written = read(project, 'outbox-conformance.config.json');
  expect(init()).toContain('Kept ');
  expect(read(project, 'outbox-conformance.config.json')).toBe(written);
});

test('a broken compose file is named, with the place and not the line', () => {
  expect(() => draft({ 'compose.yml': 'services:\n  a: [real\nb: 1' })).toThrow(
    /compose.yml cannot be read.* line 3, column 1$/,
  );
});
