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

/** Names the keeper's socket. Jest passes its environment on to the workers. */
export const KEEPER_VARIABLE = 'OUTBOX_SERVICE_KEEPER';

interface Order {
  name: string;
  settings: ServiceSettings;
}

type Reply = { service: Service } | { notRun: string } | { problem: string };

/** Lives in Jest's main process, and starts each service when the first worker asks for it. */
export class ServiceKeeper {
  // Replies hold passwords, and only this user can enter the folder.
  private readonly directory = new TemporaryDirectory('jest');
  readonly socket = path.join(this.directory.path, 'keeper');
  private readonly pools = new Map<string, ServicePool>();
  private readonly server = createServer((incoming, response) => {
    void this.reply(incoming).then((reply) => response.end(JSON.stringify(reply)));
  });

  async start(): Promise<void> {
    await once(this.server.listen(this.socket).unref(), 'listening');
  }

  async stop(): Promise<void> {
    this.server.close().closeAllConnections();
    this.directory.remove();
    await Promise.all([...this.pools.values()].map((pool) => pool.stop()));
  }

  private async reply(incoming: IncomingMessage): Promise<Reply> {
    try {
      const { name, settings } = (await json(incoming)) as Order;
      const definition = SERVICES.find((service) => service.name === name);
      if (!definition) throw new Error(`There is no service named ${name}.`);
      const key = JSON.stringify([name, settings]);
      const pool = this.pools.get(key) ?? new ServicePool({ [name]: settings });
      this.pools.set(key, pool);
      return { service: await pool.get(definition) };
    } catch (error) {
      return error instanceof NotRun ? { notRun: error.message } : { problem: errorMessage(error) };
    }
  }
}

export async function askKeeper(socketPath: string, order: Order): Promise<Service> {
  const outgoing = request({ socketPath, method: 'POST', agent: false }).end(JSON.stringify(order));
  const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
  const reply = (await json(response)) as Reply;
  if ('service' in reply) return reply.service;
  throw 'notRun' in reply ? new NotRun(reply.notRun) : new SetupError(reply.problem);
}
