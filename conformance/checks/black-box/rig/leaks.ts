import type { Finding } from '../../../../reports/model';
import { fixForLeak } from '../../../harness/known-leaks';
import { markersIn } from '../../../harness/payloads';
import type { Rig } from './rig';

/** A shorter one may be a word that a log has for another reason. */
const LEAST_PASSWORD = 12;
const GENERAL_FIX =
  "Log an event's id and an error's code. Leave out payloads, a database error's detail, and connection URLs.";

/** As a logger would leave it, however it quotes and spaces. */
const bare = (text: string): string => text.replace(/[\s"'\\]/g, '');

/** What the relays have logged and must not. An application's marker is only one of its values, so there it takes a whole message. */
export function leaksIn({ instances, parts: { database, events, intake, requests } }: Rig): Finding[] {
  const said = instances.flatMap(({ number, said }) => (intake.isStranger(number) ? [] : said)).join('\n');
  const plain = requests && bare(said);
  const isQuoted = (marker: string): boolean =>
    [...(requests?.calls.byMarker.get(marker)?.texts.values() ?? [])].some((text) =>
      plain?.includes(bare(text)),
    );
  const password = decodeURIComponent(new URL(database.url).password);
  const leaks = {
    payload: requests ? [...new Set(markersIn(said))].some(isQuoted) : events.mentionedIn(said).length > 0,
    password: password.length >= LEAST_PASSWORD && said.includes(password),
  };
  const quoting = leaks.payload ? said.split('\n').filter((line) => markersIn(line).length > 0) : [];
  return Object.entries(leaks).flatMap(([key, isLeaked]): Finding[] => {
    const fix = (key === 'payload' ? fixForLeak(quoting) : undefined) ?? GENERAL_FIX;
    return isLeaked
      ? [{ key, harm: 'leaked', expected: `no ${key} in the log`, observed: `the relay logs a ${key}`, fix }]
      : [];
  });
}
