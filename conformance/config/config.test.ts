import { scriptedSuite } from '../../fixtures/scripted/suite';
import { scratchProject } from '../../test-support/scratch-project';
import { DRIVER_CONFIG_PROPERTIES } from '../driver/driver-config';
import { object } from '../harness/schema-parts';
import { planRun } from '../runner/plan';
import { loadConfig } from './load-config';

const NAME = 'outbox-conformance.config';

describe('reading', () => {
  test('JSON may have a BOM, CRLF, comments and trailing commas', async () => {
    const directory = scratchProject({ [`${NAME}.json`]: '\ufeff{\r\n  // why\r\n  "a": ["é",],\r\n}\r\n' });
    expect(await loadConfig(directory)).toEqual({
      config: { a: ['é'] },
      project: { directory, configFile: `${directory}/${NAME}.json` },
    });
  });

  test.each([
    [{}, 'Create one with "outbox-conformance init"'],
    [{ [`${NAME}.json`]: {}, [`${NAME}.ts`]: '' }, 'both exist'],
  ])('the folder %j is refused', (files, message) =>
    expect(loadConfig(scratchProject(files))).rejects.toThrow(message),
  );

  test.each([
    ['['.repeat(200_000), ':1:65: values are nested more than 64 deep'],
    ['{"a":'.repeat(200_000), 'nested more than 64 deep'],
    ['', `${NAME}.json:1:1: not valid JSON (value expected)`],
    ['{\r\n  "a": 1\r\n  "b": 2\r\n}', `${NAME}.json:3:3: not valid JSON (comma expected)`],
    ['{"a": [], "b": {"a": 1}, "a": []}', ':1:26: the key "a" appears twice'],
    [Buffer.from('\ufeff{}', 'utf16le'), /could not be read as UTF-8.*Save it as UTF-8/],
    ['{“relay”: {}}', 'need straight double quotes'],
    ['{"module": ".\\driver.ts"}', 'write / in place of \\.'],
    [' '.repeat(2 ** 24 + 1), 'larger than 16 MiB'],
  ])('bad JSON %#', async (content, message) => {
    await expect(loadConfig(scratchProject({ [`${NAME}.json`]: content }))).rejects.toThrow(message);
  });
});

describe('validating', () => {
  const driver = object({ ...DRIVER_CONFIG_PROPERTIES, broker: { enum: ['kafka', 'nats'] } }, ['broker']);
  const adapter = (keys) => ({ adapters: [{ broker: 'nats', ...keys }] });
  const suites = [{ ...scriptedSuite, key: 'adapters', configSchema: { type: 'array', items: driver } }];
  const plan = (config) => () => planRun(config, { directory: '.', configFile: 'my.json' }, suites);

  test.each([
    [{}, 'my.json names nothing to check. Add one of these keys: adapters.'],
    [{ adapters: [] }, 'my.json names nothing to check'],
    [null, 'my.json: the top level must be an object, not null.'],
    [{ adaptors: [] }, 'my.json: unknown key "adaptors". Did you mean "adapters"?'],
    [{ zzz: 1 }, 'unknown key "zzz". The keys here are: adapters, services, reach, baseline'],
    [{ adapters: {} }, 'adapters must be a list, not an object. Put [ ] around it.'],
    [{ adapters: [{}] }, 'adapters[0] needs the key "broker"'],
    [
      adapter({ broker: 'Kafka' }),
      'adapters[0].broker is "Kafka", and must be one of: kafka, nats. Did you mean "kafka"?',
    ],
    [adapter({ comand: [] }), 'unknown key "adapters[0].comand". Did you mean "command"?'],
    [
      adapter({ command: 'java -jar x' }),
      'adapters[0].command must be a list, not a string. Write each word',
    ],
    [adapter({ command: [] }), 'adapters[0].command must not be empty.'],
    [adapter({ env: { PORT: 80 } }), 'env.PORT must be a string, not a number. Put quotes around it.'],
    [{ services: { postgresql: {} } }, 'unknown key "services.postgresql". Did you mean "postgres"?'],
    [
      { services: { postgres: 'postgres://u:secret@h' } },
      /services.postgres must be an object, not a string\.$/,
    ],
  ])('%j', (config, message) => {
    expect(plan(config)).toThrow(message);
  });
});

test('a config that code has nested deeply, or that holds itself, is refused', () => {
  const deep = Array.from({ length: 200_000 }).reduce((inner) => [inner], []);
  const circular = [];
  circular.push(circular, circular);
  for (const scripted of [deep, circular])
    expect(() => planRun({ scripted }, { configFile: 'c.ts' }, [scriptedSuite])).toThrow(
      /^c.ts: .*nested more/,
    );
});
