import { writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { JSONRPCServer, type JSONRPCRequest } from 'json-rpc-2.0';
import { problemText } from '../runner/attempt';
import { UNFINISHED } from '../runner/verdict';
import { HostedRun } from './hosted-run';
import type { Answer, Listing } from './options';

const LISTING_PIPE = 3;
const NOT_BEGUN = 'Jest has run none of these checks. If it has ended, see whether -t matched any of them.';

async function list(run: Promise<HostedRun>): Promise<void> {
  const listing = await run.then(
    ({ ids }): Listing => ({ ids }),
    (error: unknown): Listing => ({ problem: problemText(error, 'the reading of the config') }),
  );
  writeFileSync(LISTING_PIPE, JSON.stringify(listing));
  process.exit();
}

function serve(run: Promise<HostedRun>): void {
  const server = new JSONRPCServer();
  // One at a time, even when Jest has given up on a test and moved on.
  let turn: Promise<unknown> = run.catch(() => undefined);
  const inTurn = (work: (hosted: HostedRun) => Promise<Answer>): Promise<Answer> => {
    const answer = turn.then(async () => work(await run));
    turn = answer.catch(() => undefined);
    return answer;
  };
  server.addMethod('check', ({ id }: { id: string }) => inTurn((hosted) => hosted.check(id)));
  server.addMethod('finish', () => inTurn((hosted) => hosted.finish()));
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
