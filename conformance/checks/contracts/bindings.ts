import { checksOf, type Fork } from './fork';
import type { Binding, Params } from './protocol';
import { ACTIVE, LINE, LINES, NOTE, NOTES, ORDER, ORDERS } from './samples';

type Deployment = Params<'activate'>;

const DISABLED: Deployment = { state: 'DISABLED', contracts: [], bindings: [] };
const bound = (...bindings: Binding[]): Deployment => ({ ...ACTIVE, bindings });

export async function refusesToActivate(fork: Fork, cases: Record<string, Deployment>): Promise<void> {
  const { state } = await fork.accepts('a sound deployment', 'activate', ACTIVE);
  fork.expect(state === 'ACTIVE', 'a sound deployment to be ACTIVE', state);
  for (const [what, params] of Object.entries(cases)) {
    const refusal = await fork.refuses(what, 'activate', params);
    if (!refusal) continue;
    const observed =
      typeof refusal.resources === 'number' ? `${refusal.resources} resources` : 'no count of resources';
    fork.expect(refusal.resources === 0, `nothing to be created before refusing ${what}`, observed);
  }
}

export const BINDING_CHECKS = checksOf('catalog', [
  {
    id: 'contracts/bindings/disabled-holds-nothing',
    rule: 'DISABLED accepts an empty catalog with no bindings, and holds no client, timer, socket or file.',
    remedy: 'Return a plain descriptor for DISABLED, before anything is built.',
    async run(fork) {
      const { state, resources } = await fork.accepts('an empty DISABLED deployment', 'activate', DISABLED);
      fork.expect(state === 'DISABLED', 'the state DISABLED', state);
      fork.expect(resources === 0, 'DISABLED to hold no resources', `it holds ${resources}`);
    },
  },
  {
    id: 'contracts/bindings/exact-cover',
    rule: 'ACTIVE needs a contract, and exactly one binding for each destination, and refuses before it creates anything.',
    remedy:
      "Compare the catalog's destinations with the bindings in both directions, before building any client.",
    run: (fork) =>
      refusesToActivate(fork, {
        'an empty catalog': { ...ACTIVE, contracts: [], bindings: [] },
        'a deployment with no bindings': bound(),
        'a missing binding': bound(ORDERS),
        'an extra binding': bound(ORDERS, NOTES, { ...NOTES, destination: 'spare', topic: 'spare' }),
        'an extra binding in place of a missing one': bound(ORDERS, { ...NOTES, destination: 'spare' }),
        'the same binding twice': bound(ORDERS, NOTES, ORDERS),
        'a destination bound to two topics': bound(ORDERS, NOTES, { ...ORDERS, topic: 'spare' }),
        'an extra binding where two contracts share a destination': {
          ...ACTIVE,
          contracts: [ORDER, { ...NOTE, destination: ORDER.destination }],
        },
      }),
  },
  {
    id: 'contracts/bindings/unique-topics',
    rule: 'No two destinations in a deployment share a topic.',
    remedy: 'Refuse a topic that another binding already uses.',
    async run(fork) {
      // Notes lie between the other two both as given and when sorted by destination.
      const contracts = [ORDER, NOTE, LINE];
      const three = (lines: Binding): Deployment => ({ ...bound(ORDERS, NOTES, lines), contracts });
      const onOrders = { ...NOTES, topic: ORDERS.topic };
      await fork.accepts('three destinations', 'activate', three(LINES));
      await refusesToActivate(fork, {
        'two destinations on one topic': bound(ORDERS, onOrders),
        'one topic on different servers': bound(ORDERS, { ...onOrders, bootstrapServers: ['localhost:9'] }),
        'one topic on the first and last of three bindings': three({ ...LINES, topic: ORDERS.topic }),
      });
    },
  },
  {
    id: 'contracts/bindings/no-relaxation',
    rule: 'ACTIVE refuses any relaxation of ordering, schema validation or security.',
    remedy: 'Accept only the strict value of each guarantee, on every binding.',
    run(fork) {
      const cases = (['ordering', 'schema', 'security'] as const).flatMap((relax): [string, Deployment][] => [
        [`relaxed ${relax} on the first binding`, bound({ ...ORDERS, relax }, NOTES)],
        [`relaxed ${relax} on the last binding`, bound(ORDERS, { ...NOTES, relax })],
      ]);
      return refusesToActivate(fork, Object.fromEntries(cases));
    },
  },
]);
