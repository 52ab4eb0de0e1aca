import { times } from '../../support/times';
import { CREATE_TOPICS, DELETE_TOPICS, DESCRIBE_TOPIC_PARTITIONS, FIND_COORDINATOR, METADATA } from './apis';
import { PRODUCE, TOPIC_ID } from './apis';
import { readProduce, readRequest } from './requests';

export interface Named {
  /** Topics, a group or a transactional id. Every other request holds only names that one of these has held. */
  readonly names: readonly string[];
  /** For topics: the client counts on their being there, would take them if they were, makes them itself, or wants a list of all. */
  readonly intent?: 'uses' | 'asks' | 'creates' | 'lists';
}

export function namedIn(frame: Buffer): Named {
  const request = readRequest(frame);
  if (!request) return { names: [] };
  const { apiKey, version, body } = request;
  const strings = (): string[] => times(body.count(), () => body.string());
  const topics = (rest: () => unknown): string[] => body.each(() => [body.string(), rest()][0] as string);
  switch (apiKey) {
    case PRODUCE:
      return { names: version < 13 ? readProduce(frame).map(({ topic }) => topic) : [], intent: 'uses' };
    case METADATA: {
      if (frame[body.offset] === (body.flexible ? 0 : 0xff)) return { names: [], intent: 'lists' };
      const names = body.each(() => (body.take(version >= 10 ? TOPIC_ID : 0), body.string()));
      return { names, intent: version < 4 || body.take(1)[0] ? 'uses' : 'asks' };
    }
    case DESCRIBE_TOPIC_PARTITIONS:
      return { names: body.each(() => body.string()), intent: 'asks' };
    case CREATE_TOPICS: {
      const settings = (): void => {
        body.take(4 + 2);
        body.each(() => [body.int32(), body.take(4 * body.count())]);
        body.each(() => [body.string(), body.string()]);
      };
      return { names: topics(settings), intent: 'creates' };
    }
    case DELETE_TOPICS:
      return { names: version >= 6 ? topics(() => body.take(TOPIC_ID)) : strings() };
    case FIND_COORDINATOR:
      return { names: version >= 4 ? (body.take(1), strings()) : [body.string()] };
    default:
      return { names: [] };
  }
}
