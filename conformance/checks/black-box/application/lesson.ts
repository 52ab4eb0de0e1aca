import type { Write as Statement } from '../../../faults/postgres/statements';
import { leavesOf, markersIn } from '../../../harness/payloads';
import type { Opened } from '../destination/intake';
import { echoesIn, sharedEchoes, type Echo } from './echoes';
import type { Answer } from './http';

export interface Write extends Statement {
  /** Whether its statement held the request's marker. */
  readonly marked?: boolean;
}

/** One of the messages that a request causes. */
export interface MessageKind {
  readonly destination: string;
  /** What every such message says, by which it is told from the request's others. */
  readonly words: readonly string[];
  /** The JSON Pointers of the values that it always has, those values where it repeats them from the request, and how it is routed. */
  readonly members: readonly string[];
  /** Where it holds the reply's id. */
  readonly idPlaces: readonly string[];
  readonly echoes: readonly Echo[];
  /** Whether it holds the marker. Otherwise only the reply's id tells whose it is. */
  readonly isMarked: boolean;
  /** False for one that only some requests cause. */
  readonly isOwed: boolean;
}

/** What one kind of request does with no fault in force, and so what each later one is held to. */
export interface Lesson {
  /** The first write to each table, in order. */
  readonly writes: readonly Write[];
  readonly kinds: readonly MessageKind[];
}

export interface Observed {
  readonly writes: readonly Write[];
  readonly messages: readonly Opened[];
  readonly id?: string;
  readonly answer?: Answer;
}

/** A message's values as texts, by where they stand. */
export function placesOf({ text, key, headers }: Opened): Map<string, string> {
  const places = [...leavesOf(text), ['key', key], ['body', text], ...Object.entries(headers)] as const;
  return new Map(places.map(([place, value]) => [place, String(value)]));
}

const wordsOf = ({ text, headers }: Opened): string[] => [
  ...new Set([text, ...Object.values(headers)].join(' ').match(/\b[a-z_]+\b/gi)),
];

/** Those of the kinds that the message is most like, by their positions. */
export function likeliest(kinds: readonly MessageKind[], message: Opened): number[] {
  const said = new Set(wordsOf(message));
  const scores = kinds.map(({ destination, words }) =>
    destination === message.destination
      ? words.reduce((sum, word) => sum + (said.has(word) ? 1 : -1), 0)
      : -Infinity,
  );
  const best = Math.max(...scores);
  return scores.flatMap((score, index) => (score === best && best > -Infinity ? index : []));
}

export const markersOf = ({ text, key, headers }: Opened): string[] =>
  [text, key, ...Object.values(headers)].flatMap(markersIn);

export function membersOf({ text, key, headers }: Opened, isSent: (value: string) => boolean): string[] {
  // A word with a digit may be an id or a shard.
  const routingKey = headers['(routing key)']?.replace(/[a-z\d-]*\d[a-z\d-]*/gi, '*');
  return [
    ...[...leavesOf(text)].flatMap(([at, leaf]) => [
      at,
      ...(isSent(String(leaf)) ? [`${at} = ${String(leaf)}`] : []),
      ...(key && key === String(leaf) ? [`the key of ${at}`] : []),
    ]),
    ...(routingKey ? [`the routing key ${routingKey}`] : []),
  ];
}

function kindOf(message: Opened, sent: readonly string[], { id, answer }: Observed): MessageKind {
  const places = placesOf(message);
  return {
    destination: message.destination,
    words: wordsOf(message),
    // A shorter value may be there by chance, as a count of attempts.
    members: membersOf(message, (value) => /^(?!true|null|false).{3}/.test(value) && sent.includes(value)),
    idPlaces: [...places].flatMap(([place, value]) => (value === id ? place : [])),
    echoes: echoesIn(places, answer),
    isMarked: markersOf(message).length > 0,
    isOwed: true,
  };
}

/** Only what all the quiet requests share, so that nothing which happened by chance is demanded. */
export function lessonOf(observed: readonly Observed[], body: unknown): Lesson {
  const sent = Array.from(leavesOf(JSON.stringify(body ?? null)).values(), String);
  const shared = (observed[0]?.writes ?? []).filter(({ text }) =>
    observed.every(({ writes }) => writes.some((other) => other.text === text)),
  );
  // Most functions only read, so one counts only where nothing else writes.
  const real = shared.some(({ isCall }) => !isCall) ? shared.filter(({ isCall }) => !isCall) : shared;
  const writes = real.filter(({ table }, at) => real.findIndex((other) => other.table === table) === at);

  let kinds: MessageKind[] | undefined;
  for (const request of observed) {
    const { messages } = request;
    const distinct = [
      ...new Map(messages.map((one) => [one.destination + wordsOf(one).join() + one.text, one])).values(),
    ];
    const unmatched = [...(kinds ?? [])];
    const seen = distinct.map((message): MessageKind => {
      const own = kindOf(message, sent, request);
      const [known] = unmatched.splice(likeliest(unmatched, message)[0] ?? Infinity, 1);
      if (!known) return { ...own, isOwed: kinds === undefined };
      const both = (list: 'words' | 'members' | 'idPlaces') =>
        known[list].filter((one) => own[list].includes(one));
      return {
        ...known,
        words: both('words'),
        members: both('members'),
        idPlaces: both('idPlaces'),
        echoes: sharedEchoes(known.echoes, own.echoes),
      };
    });
    kinds = [...seen, ...unmatched.map((kind) => ({ ...kind, isOwed: false }))];
  }
  return { writes, kinds: kinds ?? [] };
}
