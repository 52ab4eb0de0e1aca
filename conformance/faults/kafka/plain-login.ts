import { API_VERSIONS, SASL_HANDSHAKE } from './apis';
import { frameOf } from './frames';
import type { KafkaRequest } from './requests';
import { int16, int32, string, varint } from './wire';

const SASL_AUTHENTICATION_FAILED = 58;
const NO_CLIENT_ID = string('', false);

/** Clients count their requests up from zero, or from just below the largest number. */
export const STAND_IN_ID = -0x0b0c;

/**
 * After SaslHandshake v0 a client sends its token bare, and a listener with no login would hang up on it. The broker
 * gets this harmless request in its place, so that the answer comes back through whatever fault is in force.
 */
export const BARE_TOKEN_STAND_IN = frameOf(int16(API_VERSIONS), int16(0), int32(STAND_IN_ID), NO_CLIENT_ID);

/**
 * The reply of a broker that offers SASL/PLAIN. It replaces the refusal of a listener that has no
 * login, so that an adapter can be given a password there.
 */
export function loginReply(request: KafkaRequest, accept: boolean): Buffer {
  const { apiKey, version, correlationId, flexible } = request;
  if (apiKey === SASL_HANDSHAKE)
    return frameOf(int32(correlationId), int16(0), int32(1), string('PLAIN', false));
  const noTags = flexible ? [varint(0)] : [];
  return frameOf(
    int32(correlationId),
    ...noTags,
    int16(accept ? 0 : SASL_AUTHENTICATION_FAILED),
    string(accept ? '' : 'The login was refused.', flexible),
    flexible ? varint(1) : int32(0), // No challenge.
    Buffer.alloc(version >= 1 ? 8 : 0), // The session never expires.
    ...noTags,
  );
}
