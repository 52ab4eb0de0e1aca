// The process that runs an adapter module. It ends only when nothing keeps it alive, so a leak shows.
import { inspect } from 'node:util';
import { loadModule } from '../../support/load-module';
import type { SendParams } from '../relay-protocol';
import { serveDriver } from '../serve-driver';
import type { Adapter, AdapterSettings } from './adapter-contract';

const REPORT_LEAKS_AFTER_MS = 500;
const ORPHAN_LIFE_MS = 120_000;

function isAdapter(value: unknown): value is Adapter {
  const kindOf = (name: string): string => typeof Reflect.get(Object(value), name);
  return kindOf('send') === 'function' && ['function', 'undefined'].includes(kindOf('close'));
}

/** A plain `Uint8Array` that is a window on a larger buffer: all that the contract promises. */
function bytesOf(base64: string): Uint8Array {
  const bytes = Buffer.from(base64, 'base64');
  const padded = new Uint8Array(bytes.length + 2);
  padded.set(bytes, 1);
  return padded.subarray(1, -1);
}

/** What a logger could print of an error: its stack, its properties and its causes. */
function describeError(error: unknown): string {
  return inspect(error, { depth: 8, maxStringLength: 200_000, maxArrayLength: 200 }).slice(0, 1_000_000);
}

async function host(file: string): Promise<void> {
  const create = await loadModule(file);
  if (typeof create !== 'function')
    throw new Error(
      `${file} must export, as its default, a function that returns { brokerId, send, close }.`,
    );
  let adapter: Adapter | undefined;
  const methods = {
    hello: () => ({}),
    async start(settings: AdapterSettings) {
      const made: unknown = await create.call(undefined, settings);
      if (!isAdapter(made)) throw new Error('The default export must return { brokerId, send, close }.');
      adapter = made;
      return { brokerId: made.brokerId, closes: made.close ? 'sender' : 'nothing' };
    },
    async send({ topic, key, value, headers }: SendParams) {
      if (!adapter) throw new Error('The adapter has not started.');
      await adapter.send({ topic, key: key === null ? null : bytesOf(key), value: bytesOf(value), headers });
    },
    async close() {
      await adapter?.close?.();
    },
  };
  await serveDriver(() => methods, describeError);
  setTimeout(() => {
    const open = process.getActiveResourcesInfo().filter((resource) => resource !== 'PipeWrap');
    console.error(`Still open: ${open.join(', ')}`);
  }, REPORT_LEAKS_AFTER_MS).unref();
  setTimeout(() => process.exit(1), ORPHAN_LIFE_MS).unref();
}

host(process.argv[2] ?? '').catch((error: unknown) => {
  console.error(error);
  process.exit(1);
});
