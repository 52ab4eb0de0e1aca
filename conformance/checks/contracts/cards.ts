import { demand } from '../../harness/check';
import { refusesToActivate } from './bindings';
import { checksOf } from './fork';
import type { Card, Params } from './protocol';
import { ACTIVE } from './samples';

const CARD_COUNT = 11;
const OVERCLAIM = /(?<![a-z\d])(?:R2|ACTIVE[_ -]READY)(?![a-z\d])/i;

const isImplemented = ({ readiness }: Card): boolean => !/^not[_-]implemented$/i.test(readiness);

export const CARD_CHECKS = checksOf('catalog', [
  {
    id: 'contracts/cards/closed-vocabulary',
    rule: 'There are eleven capability cards, each with a role, and ACTIVE refuses an unknown or mismatched one.',
    remedy: 'Look each selected card up in the fixed list, and compare its role.',
    async run(fork) {
      const { cards } = await fork.accepts('the list of cards', 'cards', {});
      const distinct = new Set(cards.map(({ id }) => id)).size;
      const counted = cards.length === CARD_COUNT && distinct === CARD_COUNT;
      fork.expect(counted, `${CARD_COUNT} distinct cards`, `${distinct} in a list of ${cards.length}`);
      for (const { id, role } of cards)
        fork.expect(role.trim() !== '', `the card ${id} to have a role`, 'a blank role');
      const usable = cards.find(isImplemented);
      const card = usable ?? cards[0];
      demand(card, 'a card to select', 'none');
      const { id, role } = card;
      if (usable)
        await fork.accepts(`the card ${id} in its own role`, 'activate', { ...ACTIVE, card: { id, role } });
      const misplaced = cards.map((one): [string, Params<'activate'>] => {
        const otherRole = cards.find((other) => other.role !== one.role)?.role ?? 'no-such-role';
        return [`${one.id} in the wrong role`, { ...ACTIVE, card: { id: one.id, role: otherRole } }];
      });
      await refusesToActivate(fork, {
        'an unknown card': { ...ACTIVE, card: { id: `${id}-unknown`, role } },
        ...Object.fromEntries(misplaced),
      });
    },
  },
  {
    id: 'contracts/cards/honest-readiness',
    rule: 'A not-implemented card is never promoted, and nothing claims ACTIVE_READY or R2 (acknowledgement proven from end to end).',
    remedy: 'Take readiness from the fixed list of cards alone, never from settings or from being selected.',
    async run(fork) {
      const { cards } = await fork.accepts('the list of cards', 'cards', {});
      const missing = cards.filter((card) => !isImplemented(card));
      const judge = (when: string, seen: readonly Card[], readiness = ''): void => {
        const modest = `no claim of R2 or ACTIVE_READY ${when} (R2 is acknowledgement proven from end to end)`;
        for (const claim of [readiness, ...seen.map((card) => card.readiness)])
          fork.expect(!OVERCLAIM.test(claim), modest, claim);
        for (const { id, readiness: now } of seen.filter(isImplemented)) {
          fork.expect(!missing.some((card) => card.id === id), `${id} to stay not-implemented ${when}`, now);
        }
      };
      const active = await fork.accepts('a sound deployment', 'activate', ACTIVE);
      judge('in an ACTIVE descriptor', active.cards, active.readiness);
      for (const { id, role } of missing) {
        for (const readiness of [undefined, 'implemented'] as const) {
          const when = readiness ? `when settings call ${id} implemented` : `when ${id} is selected`;
          const reply = await fork.offers(when, 'activate', { ...ACTIVE, card: { id, role, readiness } });
          if (reply) judge(when, reply.cards, reply.readiness);
        }
      }
      judge('in the registry', (await fork.accepts('the list of cards', 'cards', {})).cards);
      return { summary: `${missing.length} cards are not-implemented` };
    },
  },
]);
