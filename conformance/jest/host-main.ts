import { writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { JSONRPCServer, type JSONRPCRequest } from 'json-rpc-2.0';
import { problemText } from '../runner/attempt';
import { UNFINISHED } from '../runner/verdict';
import { oneAtATime } from '../support/one-at-a-time';
import { HostedRun } from './hosted-run';
import type { Listing } from './options';

const LISTING_PIPE = 3;
const NOT_BEGUN = 'Jest has run none of these checks. If it has ended, see whether -t matched any of them.';

async function list(run: Promise<HostedRun>): Promise<void> {
  const listing = await run.then(
    (hosted): Listing => ({ ids: hosted.run.selected.map(({ id }) => id) }),
    (error: unknown): Listing => ({ problem: problemText(error, 'the reading of the config') }),
  );
  writeFileSync(LISTING_PIPE, JSON.stringify(listing));
  process.exit();
}

function serve(run: Promise<HostedRun>): void {
  const server = new JSONRPCServer();
  // One at a time, even when Jest has given up on a test and moved on.
  const inTurn = oneAtATime();
  // Each answer reports it.
  run.catch(() => undefined);
  server.addMethod('check', ({ id }: { id: string }) => inTurn(async () => (await run).check(id)));
  server.addMethod('finish', () => inTurn(async () => (await run).finish()));
  process.on('message', (request: JSONRPCRequest) => {
    void server.receive(request).then((response) => process.send?.(response));
  });
  process.on('disconnect', () => process.exit(2));
}

const onlyListing = process.argv[2] === 'list';
const hostedRun = json(process.stdin).then((options) =>
  HostedRun.prepare(options, onlyListing ? NOT_BEGUN : UNFINISHED),
);
if (onlyListing) void list(hostedRun);
else serve(hostedRun);
