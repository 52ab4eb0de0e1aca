import { connect } from 'node:net';
import { startKafkaProxy } from '../../../test-support/kafka-proxy';
import { API_VERSIONS, SASL_HANDSHAKE } from './apis';
import { frameOf, kafkaFrames } from './frames';
import { int16, int32, string } from './wire';

const request = (api, id, ...body) => frameOf(int16(api), int16(0), int32(id), string('old', false), ...body);
const TOKEN = frameOf(Buffer.from('\0user\0password'));
let proxy;

beforeEach(async () => (proxy = await startKafkaProxy()));
afterEach(() => proxy.close());

/** Logs in as a client of SaslHandshake v0 does, then makes one request. Gives the replies until the end or a close. */
async function logIn() {
  const turns = [request(SASL_HANDSHAKE, 1, string('PLAIN', false)), TOKEN, request(API_VERSIONS, 2)];
  const socket = connect(proxy.port, proxy.host);
  const frames = kafkaFrames();
  const replies = [];
  socket.write(turns[0]);
  for await (const chunk of socket) {
    const whole = frames.push(chunk);
    replies.push(...whole);
    if (replies.length === turns.length) break;
    if (whole.length > 0) socket.write(turns[replies.length]);
  }
  return replies;
}

test('a client that logs in with SaslHandshake v0 goes on to the broker', async () => {
  const [, accepted, versions] = await logIn();
  expect([accepted, versions.readInt32BE(4), versions.readInt16BE(8)]).toEqual([Buffer.alloc(4), 2, 0]);
  expect([proxy.logins, proxy.problems]).toEqual([{ accepted: 1, refused: 0 }, []]);
});

test('such a client is refused as a broker would, by a close after its token', async () => {
  proxy.refuseLogins();
  expect(await logIn()).toHaveLength(1);
  expect(proxy.logins).toEqual({ accepted: 0, refused: 1 });
});
