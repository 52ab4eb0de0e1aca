import { createHook } from 'node:async_hooks';
import fc from 'fast-check';
import { contribution, outcome, seeded } from '../../../test-support/contracts';
import {
  bindingFor,
  CAPABILITY_CARDS,
  compileBindings,
  compileCatalog,
  compileDescriptor,
  createEncoder,
} from '..';

const NOTES = { destination: 'notes', topic: 'shop.notes', bootstrapServers: ['b:9092', '[::1]:9092'] };
const SPARE = { ...NOTES, destination: 'spare', topic: 'spare' };
const catalog = compileCatalog([contribution({})]);
const bindings = compileBindings({ bindings: [NOTES] });
const activate = (settings) =>
  compileDescriptor({
    state: 'ACTIVE',
    catalog,
    bindings: compileBindings({ bindings: [NOTES], ...settings }),
  });
const only = (changes) => ({ bindings: [{ ...NOTES, ...changes }] });
const INBOX = { id: 'consumer-inbox.v1', role: 'consumption' };

test.each([
  [{ bindings: [] }, 'MISSING_BINDING bindings: shop.note needs a binding for "notes"'],
  [{ bindings: [NOTES, SPARE] }, 'EXTRA_BINDING bindings: no contract uses "spare"'],
  [{ bindings: [NOTES, { ...NOTES, topic: 'other' }] }, 'DUPLICATE bindings: the destination "notes"'],
  [{ bindings: [NOTES, { ...SPARE, topic: NOTES.topic }] }, 'DUPLICATE bindings: the topic "shop.notes"'],
  [only({ ordering: 'none' }), 'RELAXED_GUARANTEE bindings[0].ordering'],
  [only({ schemaValidation: false }), 'RELAXED_GUARANTEE bindings[0].schemaValidation'],
  [only({ security: null }), 'RELAXED_GUARANTEE bindings[0].security'],
  [only({ acks: 0 }), 'INVALID_ARGUMENT bindings[0]: has "acks"'],
  [only({ topic: '..' }), 'INVALID_ARGUMENT bindings[0].topic'],
  [only({ bootstrapServers: [] }), 'INVALID_ARGUMENT bindings[0].bootstrapServers'],
  [only({ bootstrapServers: ['b:65536'] }), 'INVALID_ARGUMENT bindings[0].bootstrapServers'],
  [only({ bootstrapServers: ['b:1', 'b:1'] }), 'DUPLICATE bindings[0].bootstrapServers'],
  [{ cards: [{ ...INBOX, id: 'inbox' }] }, 'UNKNOWN_CARD cards[0]'],
  [{ cards: [{ ...INBOX, role: 'relay' }] }, 'CARD_MISMATCH cards[0]'],
  [{ cards: [{ ...INBOX, readiness: 'implemented-locally' }] }, 'CARD_MISMATCH cards[0]'],
  [{ cards: [INBOX, INBOX] }, 'DUPLICATE cards'],
])('ACTIVE refuses %j', (settings, refusal) => {
  expect(outcome(() => activate(settings))).toContain(refusal);
});

test('an empty catalog can only be DISABLED, and no other state exists', () => {
  const empty = { catalog: compileCatalog([]), bindings: compileBindings({ bindings: [] }) };
  expect(compileDescriptor({ state: 'DISABLED', ...empty }).state).toBe('DISABLED');
  expect(outcome(() => compileDescriptor({ state: 'ACTIVE', ...empty }))).toMatch(/^EMPTY_CATALOG/);
  expect(outcome(() => compileDescriptor({ state: 'ACTIVE_READY', ...empty }))).toMatch(
    /^INVALID_ARGUMENT state/,
  );
});

test('compiling starts no timer, socket or other asynchronous work', () => {
  const started = [];
  const hook = createHook({ init: (_, type) => started.push(type) }).enable();
  compileDescriptor({
    state: 'DISABLED',
    catalog: compileCatalog([]),
    bindings: compileBindings({ bindings: [] }),
  });
  activate({});
  setImmediate(() => undefined);
  hook.disable();
  expect(started).toEqual(['Immediate']);
});

test('a password in a server URL is not quoted', () => {
  const refusal = outcome(() => activate(only({ bootstrapServers: ['ssl://me:hunter2@b:9092'] })));
  expect(refusal).toBe(
    'INVALID_ARGUMENT bindings[0].bootstrapServers: must list one or more servers as host:port',
  );
});

test('selecting every card promotes none', () => {
  const descriptor = activate({ cards: CAPABILITY_CARDS.map(({ id, role }) => ({ id, role })) });
  expect(new Set(descriptor.cards)).toEqual(new Set(CAPABILITY_CARDS));
  expect(descriptor).toMatchObject({ level: 'R1', readiness: 'NOT_READY' });
  expect(descriptor.notImplemented).toContain('acknowledged-publish.v1');
});

test('no order of bindings, servers or cards changes the compiled settings', () => {
  const shuffled = (items) => fc.shuffledSubarray(items, { minLength: items.length });
  const wanted = compileBindings({ bindings: [NOTES, SPARE], cards: CAPABILITY_CARDS });
  fc.assert(
    fc.property(
      shuffled([NOTES, SPARE]),
      shuffled(NOTES.bootstrapServers),
      shuffled([...CAPABILITY_CARDS]),
      (given, bootstrapServers, cards) => {
        const reordered = given.map((binding) => ({ ...binding, bootstrapServers }));
        expect(compileBindings({ bindings: reordered, cards })).toEqual(wanted);
      },
    ),
    seeded(50),
  );
});

describe('compiled values', () => {
  const descriptor = activate({});
  const [contract] = catalog.contracts;

  test('lead from a contract to its topic', () => {
    expect(bindingFor(descriptor, contract).topic).toBe('shop.notes');
  });

  test.each([
    ['a frozen copy', (value) => Object.freeze({ ...value })],
    ['an heir', (value) => Object.create(value)],
    ['a proxy', (value) => new Proxy(value, {})],
  ])('cannot be forged as %s', (_, forge) => {
    for (const use of [
      () => createEncoder(forge(catalog)),
      () => compileDescriptor({ state: 'ACTIVE', catalog: forge(catalog), bindings }),
      () => compileDescriptor({ state: 'ACTIVE', catalog, bindings: forge(bindings) }),
      () => bindingFor(forge(descriptor), contract),
      () => bindingFor(descriptor, forge(contract)),
    ]) {
      expect(outcome(use)).toMatch(/^NOT_COMPILED/);
    }
  });

  test('cannot be changed, at any depth', () => {
    const frozen = (value) =>
      Object.isFrozen(value) && (typeof value !== 'object' || Object.values(value).every(frozen));
    expect([catalog, bindings, descriptor, CAPABILITY_CARDS].map(frozen)).toEqual([true, true, true, true]);
  });
});
