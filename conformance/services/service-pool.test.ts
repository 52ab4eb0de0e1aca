import { NotRun, SetupError } from '../support/errors';
import { containerRuntimeAnswers } from './containers';
import { ServicePool } from './service-pool';

jest.mock('./containers');

const running = (url) => ({ url, version: '1', stop: jest.fn(async () => undefined) });

function definition(overrides = {}) {
  return {
    name: 'my-queue',
    probe: jest.fn(async () => '2'),
    container: { image: 'queue:1', start: jest.fn(async (image) => running(`queue://${image}`)) },
    local: { needs: 'queued', start: jest.fn(async () => running('queue://local')) },
    ...overrides,
  };
}

const failing = (error) => ({ needs: 'queued', image: 'queue:1', start: () => Promise.reject(error) });

beforeEach(() => {
  delete process.env.OUTBOX_MY_QUEUE_URL;
  delete process.env.OUTBOX_MY_QUEUE_IMAGE;
  containerRuntimeAnswers.mockReset().mockResolvedValue(false);
});

test.each([
  [{ url: 'queue://config' }, { URL: 'queue://env' }, true, 'url', 'queue://config'],
  [{}, { URL: 'queue://env\r\n' }, true, 'url', 'queue://env'],
  [{}, { URL: '' }, true, 'testcontainers', 'queue://queue:1'],
  [{}, { IMAGE: 'mirror:1' }, true, 'testcontainers', 'queue://mirror:1'],
  [{ image: 'mine:1' }, { IMAGE: 'mirror:1' }, true, 'testcontainers', 'queue://mine:1'],
  [{}, {}, false, 'local', 'queue://local'],
])('config %j, environment %j, engine %j: %s', async (settings, environment, engine, source, url) => {
  for (const [key, value] of Object.entries(environment)) process.env[`OUTBOX_MY_QUEUE_${key}`] = value;
  containerRuntimeAnswers.mockResolvedValue(engine);
  const pool = new ServicePool({ 'my-queue': settings });

  expect(await pool.get(definition())).toMatchObject({ source, url });
  expect(pool.started()).toEqual([{ name: 'my-queue', source, version: expect.any(String) }]);
});

test('concurrent users share one server, which stop ends even while it is starting', async () => {
  const queue = definition();
  const pool = new ServicePool();

  await Promise.all([pool.get(queue), pool.get(queue), pool.stop(), pool.stop()]);

  expect(queue.local.start).toHaveBeenCalledTimes(1);
  expect((await queue.local.start.mock.results[0].value).stop).toHaveBeenCalledTimes(1);
});

test('with no way to have the service, one message names every option', async () => {
  const request = new ServicePool().get(definition({ local: failing(new NotRun('queued was not found')) }));

  await expect(request).rejects.toBeInstanceOf(NotRun);
  await expect(request).rejects.toThrow(
    /queued was not found.*OUTBOX_MY_QUEUE_URL.*container runtime.*install queued/,
  );
});

test('a way that exists and fails is a set-up error, not a reason to skip', async () => {
  const broken = failing(new Error('disk full'));
  await expect(new ServicePool().get(definition({ local: broken }))).rejects.toBeInstanceOf(SetupError);

  containerRuntimeAnswers.mockResolvedValue(true);
  const request = new ServicePool().get(definition({ container: broken }));
  await expect(request).rejects.toBeInstanceOf(SetupError);
  await expect(request).rejects.toThrow(/queue:1: disk full\n.*OUTBOX_MY_QUEUE_IMAGE/);
});

test('a URL that does not answer is never replaced by another server, and its password is not shown', async () => {
  const url = 'queue://me:hunter2@127.0.0.1';
  const queue = definition({ probe: () => Promise.reject(new Error(`cannot reach ${url}`)) });
  const request = new ServicePool({ 'my-queue': { url } }).get(queue);

  await expect(request).rejects.toBeInstanceOf(SetupError);
  await expect(request).rejects.toThrow('services.my-queue.url names: cannot reach queue://me:***@127.0.0.1');
  expect(queue.local.start).not.toHaveBeenCalled();
});

test.each([
  [
    'q://me:s3cr%40t-word@h',
    'url q://me:s3cr%40t-word@h/db, login s3cr@t-word',
    'url q://me:***@h/db, login ***',
  ],
  ['q://me:p@ss@h', 'q://me:p%40ss@h/db', 'q://me:***@h/db'],
  ['q://:pw@h', 'q://:pw@h {"password": "pw"}', 'q://:***@h {"password": "***"}'],
  ['q://h:1/db?password=a+b', 'q://h:1/db?password=a+b&x', 'q://h:1/db?password=***&x'],
  ['q://postgres:postgres@h', 'postgres://postgres:postgres@h', 'postgres://postgres:***@h'],
  ['q://h:1', 'q://h:1 is fine', 'q://h:1 is fine'],
])('redacts the password of %s', async (url, text, expected) => {
  const pool = new ServicePool({ 'my-queue': { url } });
  await pool.get(definition());
  expect(pool.redact(text)).toBe(expected);
});
