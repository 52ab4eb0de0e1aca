import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import getRawBody from 'raw-body';
import { FaultProxy } from '../../../faults/fault-proxy';
import type { Defer } from '../../../support/clean-ups';
import type { Gate, Offer } from './gate';
import { MAX_BODY_BYTES, type Intake } from './intake';
import type { Entrance, Receiver } from './receiver';

const STORING_METHODS = ['POST', 'PUT', 'PATCH'];
/** Poison gets each in turn, since a relay may take any of them for an answer that settles the matter. */
const NEVER = [422, 404, 401];
const TRY_AGAIN = '{"error":"try again"}';

/** An HTTP server that stores what is posted to any path. */
export class HttpSink implements Receiver {
  private refusals = 0;

  constructor(
    private readonly gate: Gate,
    private readonly intake: Intake,
    private readonly defer: Defer,
  ) {}

  async entrance(from: number): Promise<Entrance> {
    // No time-outs of its own: closing an idle connection under a request would be an unplanned fault.
    const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (request, response) => {
      this.receive(request, response, from).catch(() => response.destroy());
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const proxy = await FaultProxy.start({ host: '127.0.0.1', port: (server.address() as AddressInfo).port });
    this.defer(() => proxy.close().finally(() => server.close().closeAllConnections()));
    return { proxy, values: { sinkUrl: `http://${proxy.host}:${proxy.port}` } };
  }

  refuse(eventIds: ReadonlySet<string>): Promise<() => Promise<void>> {
    return Promise.resolve(this.gate.poison(eventIds));
  }

  catchUp(): Promise<void> {
    return Promise.resolve();
  }

  private async receive(request: IncomingMessage, response: ServerResponse, from: number): Promise<void> {
    const body = await getRawBody(request, { limit: MAX_BODY_BYTES });
    const answer = (status: number, text: string | Buffer): void =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(text);
    // A health check is not a message.
    if (!STORING_METHODS.includes(request.method ?? '')) {
      answer(200, '{}');
      return;
    }
    if (this.intake.mentionsIn(body).length === 0 && this.intake.turnsAway(from)) {
      answer(503, TRY_AGAIN);
      return;
    }
    const headers = Object.entries(request.headersDistinct).map(
      ([name, all = []]) => [name, all.join(', ')] as const,
    );
    const opened = await this.intake.open({
      body,
      key: request.url ?? '',
      destination: (request.url ?? '').replace(/\?.*/, '').replace(/[\w-]*\d[\w-]*/g, '*'),
      headers: Object.fromEntries(headers),
    });
    const offer: Offer = { events: opened.messages.flatMap(({ event }) => event ?? []), from };
    response.once('close', () => (offer.abandoned = !response.writableEnded));
    const verdict = await this.gate.decide(offer);
    const isStored =
      typeof verdict === 'object' ? verdict.status === 200 : verdict === 'accept' || verdict === 'lose-ack';
    this.intake.record(isStored ? 'delivery' : 'refusal', opened, { from });
    if (verdict === 'lose-ack' || verdict === 'drop') response.destroy();
    else if (verdict === 'accept') answer(200, '{}');
    else if (verdict === 'poison')
      answer(NEVER[this.refusals++ % NEVER.length] ?? 422, '{"error":"this message will never be accepted"}');
    else if (verdict === 'reject') answer(503, TRY_AGAIN);
    else if (verdict.breaksOff)
      response.writeHead(verdict.status, { 'content-length': 2 }).write('{', () => response.destroy());
    else answer(verdict.status, verdict.body ?? TRY_AGAIN);
  }
}
