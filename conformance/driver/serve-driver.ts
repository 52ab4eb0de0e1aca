import { connect } from 'node:net';
import { types } from 'node:util';
import {
  createJSONRPCErrorResponse,
  JSONRPCClient,
  JSONRPCServer,
  JSONRPCServerAndClient,
} from 'json-rpc-2.0';
import split from 'split2';
import { errorMessage } from '../support/error-message';

export type CallSuite = (method: string, params: object) => Promise<unknown>;

/** With no cause, as from a client. Its type still tells it apart once a relay has scrubbed its message. */
class BrokerError extends Error {
  static {
    this.prototype.name = 'BrokerError';
  }
}

const SERVER_ERROR = -32000;

/**
 * The driver's end of the protocol: connects to the suite and answers each request with the method
 * of the same name. Resolves when the socket closes; the caller decides whether to exit.
 */
export async function serveDriver(
  createMethods: (callSuite: CallSuite) => object | Promise<object>,
  errorData: (error: unknown) => unknown = stackWithCauses,
): Promise<void> {
  const port = Number(process.env.OUTBOX_DRIVER_PORT);
  if (!port)
    throw new Error('OUTBOX_DRIVER_PORT is not set. A driver is started by `outbox-conformance run`.');

  // The server's default listener prints each error, which would pass for the subject's own log.
  const server = new JSONRPCServer({ errorListener: () => undefined });
  server.mapErrorToJSONRPCErrorResponse = (id, error) =>
    createJSONRPCErrorResponse(id, SERVER_ERROR, messageWithCauses(error), errorData(error));
  const client = new JSONRPCClient((message) => void socket.write(`${JSON.stringify(message)}\n`));
  const peer = new JSONRPCServerAndClient(server, client);

  const methods = await createMethods(async (method, params) => {
    try {
      return (await peer.request(method, params)) as unknown;
    } catch (error) {
      throw new (method === 'send' ? BrokerError : Error)(errorMessage(error));
    }
  });
  server.handleMethodNotFound = async ({ id = null, method, params }) => {
    const implementation: unknown = Reflect.get(methods, method);
    if (typeof implementation !== 'function') throw new Error(`The driver has no method "${method}".`);
    return { jsonrpc: '2.0', id, result: ((await implementation.call(methods, params)) as unknown) ?? {} };
  };

  const socket = connect({ port, host: '127.0.0.1', noDelay: true });
  socket.pipe(split('\n')).on('data', (line: string) => void peer.receiveAndSend(JSON.parse(line)));
  await new Promise((resolve) => socket.on('error', resolve).on('close', resolve));
}

function withCauses(error: unknown): unknown[] {
  const chain = new Set([error]);
  for (const link of chain) {
    if (typeof link === 'object' && link && 'cause' in link && link.cause) chain.add(link.cause);
  }
  return [...chain];
}

function messageWithCauses(error: unknown): string {
  return withCauses(error).map(errorMessage).join(': ');
}

/** Only the stacks: an error's other properties may hold a whole request. */
function stackWithCauses(error: unknown): string {
  return withCauses(error)
    .map((link) => (types.isNativeError(link) && link.stack) || errorMessage(link))
    .join('\nCaused by: ');
}
