import { groupBy, partName } from '../../../reports/wording';
import { excerpt } from '../../support/excerpt';
import { times } from '../../support/times';
import { selectedIds } from '../outline';
import { revisionOf } from '../revision';
import { digestOf } from './digests';
import type { FinishedPart } from './read-part';

const nameOf = (part: FinishedPart): string => `${part.folder} (${partName(part)})`;

/** What all parts of one run share, as a message may show it. */
const TERMS: Record<string, (part: FinishedPart) => string | number> = {
  'number of parts': ({ total }) => total,
  release: ({ report }) => report.suite.version,
  revision: ({ report }) => report.revision ?? 'none',
  seed: ({ report }) => report.seed,
  profile: ({ report }) => report.profile,
  '--point': ({ point }) => point ?? 'none',
  '--explore': ({ explore }) => (explore === undefined ? 'none' : `${explore / 1000}s`),
  '--bail': ({ unstarted }) => (unstarted ? 'on' : 'off'),
};

const selectionOf = ({ outline, inapplicable }: FinishedPart): string =>
  digestOf([selectedIds(outline), inapplicable.map(({ id }) => id)]);

function differences(part: FinishedPart, first: FinishedPart): string[] {
  const keys = Object.keys({ ...first.config, ...part.config }).filter(
    (key) => part.config[key] !== first.config[key],
  );
  return [
    ...Object.entries(TERMS).flatMap(([term, of]) =>
      of(part) === of(first) ? [] : `another ${term} (${of(part)} against ${of(first)})`,
    ),
    ...(keys.length > 0 ? [`another config (under ${keys.join(', ')})`] : []),
    ...(part.baseline === first.baseline ? [] : ['another baseline']),
    ...(part.edits === first.edits ? [] : ['other uncommitted changes or untracked sources']),
    ...(selectionOf(part) === selectionOf(first) ? [] : ['another selection of checks']),
  ];
}

function foreign(parts: readonly FinishedPart[], first: FinishedPart): string[] {
  return parts.flatMap((part) => {
    const found = differences(part, first).join(', ');
    return found ? `${nameOf(part)} is not of the same run as ${nameOf(first)}: it has ${found}.` : [];
  });
}

/** Parts that a cache or an earlier pipeline left behind agree with each other. */
function stale(_: unknown, { report }: FinishedPart): string[] {
  const [theirs, own] = [report.revision, revisionOf('.')].map((one) => one?.replace(/-dirty$/, ''));
  if (!theirs || !own || theirs === own) return [];
  return [
    `The parts are of revision ${theirs}, and this checkout is of ${own}. Run them again, or merge them outside a checkout.`,
  ];
}

function miscounted(parts: readonly FinishedPart[], { total }: FinishedPart): string[] {
  const missing = times(total, (at) => at + 1).filter((index) => !parts.some((part) => part.index === index));
  const names = missing.map((index) => `${index}/${total}`).join(', ');
  const repeated = groupBy(parts, ({ index }) => `${index}/${total}`).flatMap(([name, same]) =>
    same.length > 1 ? `Part ${name} is repeated, in ${same.map(({ folder }) => folder).join(' and ')}.` : [],
  );
  return names ? [`These parts are missing: ${excerpt(names)}.`, ...repeated] : repeated;
}

/** A certificate names one version of its broker. */
function mixedServices(parts: readonly FinishedPart[]): string[] {
  const services = parts.flatMap(({ report }) => report.services);
  return groupBy(services, ({ name }) => name).flatMap(([name, same]) => {
    const versions = [...new Set(same.map(({ version }) => version))];
    return versions.length > 1
      ? `The parts ran on different versions of ${name}: ${versions.join(', ')}.`
      : [];
  });
}

/** Two builds of one release may divide the checks differently, and a part may have broken off. */
function uncovered(parts: readonly FinishedPart[], { outline }: FinishedPart): string[] {
  const seen = parts.flatMap(({ report, account }) => [...report.checks, ...account.leftOut]);
  const odd = selectedIds(outline).filter((id) => seen.filter((one) => one.id === id).length !== 1);
  if (odd.length === 0) return [];
  const problems = parts.flatMap(({ report }) => report.problems);
  return [`These checks are in no part, or in several: ${excerpt(odd.join(', '))}.`, ...problems];
}

/** Why these parts do not make one whole run. Each kind of fault would explain the later ones, so only the first is told. */
export function misfits(parts: readonly [FinishedPart, ...FinishedPart[]]): string[] {
  for (const find of [foreign, stale, miscounted, mixedServices, uncovered]) {
    const found = find(parts, parts[0]);
    if (found.length > 0) return found;
  }
  return [];
}
