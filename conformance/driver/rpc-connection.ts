import type { Socket } from 'node:net';
import { createJSONRPCErrorResponse, createJSONRPCRequest, createJSONRPCSuccessResponse } from 'json-rpc-2.0';
import type { JSONRPCID } from 'json-rpc-2.0';
import split from 'split2';
import { errorMessage } from '../support/error-message';
import { excerpt } from '../support/excerpt';
import { deferred, type Deferred } from '../support/waiting';
import { DriverFault, ErrorReply } from './driver-fault';
import { DRIVER_LIMITS } from './limits';
import { shape } from './shape';

/** Answers the driver's requests. A throw is an error reply, except that `DriverFault` ends the driver. */
export type Handlers = Readonly<Record<string, (params: unknown) => unknown>>;

interface Message {
  id: Exclude<JSONRPCID, null>;
  method?: string | null;
  params?: unknown;
  result?: unknown;
  error?: { message?: string | null; code?: unknown; data?: unknown } | null;
}

const readMessage = shape<Message>('a JSON-RPC message', {
  type: 'object',
  required: ['jsonrpc', 'id'],
  properties: {
    jsonrpc: { const: '2.0' },
    id: { type: ['string', 'number'] },
    method: { type: ['string', 'null'] },
    error: { type: ['object', 'null'], properties: { message: { type: ['string', 'null'] } } },
  },
});

const SERVER_ERROR = -32000;

/**
 * The suite's end of the socket. JSON-RPC clients drop what they do not understand, and here that
 * is a finding, so replies are matched to requests by this class.
 */
export class RpcConnection {
  handlers: Handlers = {};
  /** The driver's requests that have no reply yet. */
  openRequests = 0;
  private readonly pending = new Map<JSONRPCID, { method: string; reply: Deferred<unknown> }>();
  private lastId = 0;
  private usage = { requests: 0, requestCharacters: 0 };

  constructor(
    private readonly socket: Socket,
    private readonly onFault: (fault: DriverFault) => void,
  ) {
    socket.setNoDelay(true);
    const lines = socket.pipe(split('\n', { maxLength: DRIVER_LIMITS.lineCharacters }));
    lines.on('data', (line: string) => this.guard(() => this.receive(line)));
    lines.on('error', () => {
      const limit = `at most ${DRIVER_LIMITS.lineCharacters} characters in a message`;
      onFault(new DriverFault(limit, 'a longer line'));
    });
  }

  /** Settles only by the driver's reply: the caller watches for a crash or a hang. */
  request(method: string, params: object): Promise<unknown> {
    const reply = deferred<unknown>();
    this.pending.set(++this.lastId, { method, reply });
    this.write(createJSONRPCRequest(this.lastId, method, params));
    return reply.promise;
  }

  resetLimits(): void {
    this.usage = { requests: 0, requestCharacters: 0 };
  }

  private receive(line: string): void {
    if (!line.trim() || this.socket.destroyed) return;
    const message = readMessage(parseJson(line));
    if (typeof message.method === 'string') {
      this.charge(line);
      this.answer(message, message.method);
      return;
    }
    const request = this.pending.get(message.id);
    if (!request)
      throw new DriverFault('one reply to each request', `a reply to no open request: ${excerpt(line)}`);
    this.pending.delete(message.id);
    const { error } = message;
    if (error)
      request.reply.reject(new ErrorReply(request.method, error.message ?? '', error.code, error.data));
    else request.reply.resolve(message.result ?? {});
  }

  private charge(line: string): void {
    this.usage.requests += 1;
    this.usage.requestCharacters += line.length;
    const { requests, requestCharacters } = DRIVER_LIMITS;
    if (this.usage.requests > requests || this.usage.requestCharacters > requestCharacters) {
      throw new DriverFault(
        `at most ${requests} requests, of ${requestCharacters} characters in all, in one check`,
        `${this.usage.requests} requests of ${this.usage.requestCharacters} characters`,
      );
    }
  }

  private answer({ id, params }: Message, method: string): void {
    const handler = Object.hasOwn(this.handlers, method) ? this.handlers[method] : undefined;
    if (!handler)
      throw new DriverFault('only the requests that the protocol allows now', `"${excerpt(method)}"`);
    this.openRequests += 1;
    void new Promise((resolve) => resolve(handler(params)))
      .then(
        (result) => this.write(createJSONRPCSuccessResponse(id, result ?? {})),
        (error: unknown) => {
          if (error instanceof DriverFault) this.onFault(error);
          else this.write(createJSONRPCErrorResponse(id, SERVER_ERROR, errorMessage(error)));
        },
      )
      .finally(() => (this.openRequests -= 1));
  }

  private guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.onFault(
        error instanceof DriverFault ? error : new DriverFault('a readable message', errorMessage(error)),
      );
    }
  }

  private write(message: object): void {
    if (this.socket.writable) this.socket.write(`${JSON.stringify(message)}\n`);
  }
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    throw new DriverFault('one JSON-RPC message a line', `a line that is not JSON: ${excerpt(line)}`);
  }
}
