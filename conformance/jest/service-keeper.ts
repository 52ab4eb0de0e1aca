import { once } from 'node:events';
import { createServer, request, type IncomingMessage } from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { NotRun, SetupError } from '../harness/check';
import { SERVICES } from '../config/service-definitions';
import { TemporaryDirectory } from '../services/local/temporary-directory';
import type { Service } from '../services/service';
import { ServicePool, type ServiceSettings } from '../services/service-pool';
import { errorMessage } from '../support/error-message';
import { refuseWindows } from '../support/platform';

/** Names the keeper's socket. Jest passes its environment on to the workers. */
export const KEEPER_VARIABLE = 'OUTBOX_SERVICE_KEEPER';

interface Order {
  name: string;
  settings: ServiceSettings;
}

type Reply = { service: Service } | { notRun: string } | { problem: string };

async function replyTo(incoming: IncomingMessage, pools: Map<string, ServicePool>): Promise<Reply> {
  try {
    const { name, settings } = (await json(incoming)) as Order;
    const definition = SERVICES.find((service) => service.name === name);
    if (!definition) throw new Error(`There is no service named ${name}.`);
    const key = JSON.stringify([name, settings]);
    const pool = pools.get(key) ?? new ServicePool({ [name]: settings });
    pools.set(key, pool);
    return { service: await pool.get(definition) };
  } catch (error) {
    return error instanceof NotRun ? { notRun: error.message } : { problem: errorMessage(error) };
  }
}

let stopKeeper: (() => Promise<void>) | undefined;

/** For Jest's `globalSetup`. The keeper lives in the main process, and starts a service when a worker first asks. */
export async function shareServices(): Promise<void> {
  refuseWindows();
  if (stopKeeper) return;
  // Replies hold passwords, and only this user can enter the folder.
  const directory = new TemporaryDirectory('jest');
  const socket = path.join(directory.path, 'keeper');
  const pools = new Map<string, ServicePool>();
  const server = createServer((incoming, response) => {
    void replyTo(incoming, pools).then((reply) => response.end(JSON.stringify(reply)));
  });
  stopKeeper = async () => {
    stopKeeper = undefined;
    Reflect.deleteProperty(process.env, KEEPER_VARIABLE);
    server.close().closeAllConnections();
    directory.remove();
    await Promise.all([...pools.values()].map((pool) => pool.stop()));
  };
  await once(server.listen(socket).unref(), 'listening');
  process.env[KEEPER_VARIABLE] = socket;
}

/** For Jest's `globalTeardown`. */
export const stopSharedServices = async (): Promise<void> => stopKeeper?.();

export async function askKeeper(socketPath: string, order: Order): Promise<Service> {
  const outgoing = request({ socketPath, method: 'POST', agent: false }).end(JSON.stringify(order));
  const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
  const reply = (await json(response)) as Reply;
  if ('service' in reply) return reply.service;
  throw 'notRun' in reply ? new NotRun(reply.notRun) : new SetupError(reply.problem);
}
