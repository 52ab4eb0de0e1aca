import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { checksOf } from './fork';
import type { Params, SchemaBytes } from './protocol';
import { DIALECT, exactBytes, fromBase64, PROBE_ID, schemaOf, wrongDigests } from './samples';
import { expectVerdicts } from './validation';

const loading = (...schemas: SchemaBytes[]): Params<'loadSchemas'> => ({ schemas });
const probe = (keywords: object): Params<'loadSchemas'> => loading(schemaOf(keywords));

const OTHER_ID = 'urn:conformance:other:1';
const OTHER = schemaOf({ type: 'string', $defs: { flag: { type: 'boolean' } } }, OTHER_ID);

/** What validators load with no network. */
const LOCAL_REFERENCES = [
  'classpath:shared.json',
  'resource:/shared.json',
  'file:shared.json',
  'jar:file:shared.jar!/shared.json',
  'data:application/json,true',
];

const BANNED: Record<string, object> = {
  'a nested $id': { $id: 'urn:conformance:nested:1' },
  'a nested $id that is a number': { $id: 1 },
  'a nested $id that is null': { $id: null },
  $anchor: { $anchor: 'here' },
  $dynamicAnchor: { $dynamicAnchor: 'here' },
  $dynamicRef: { $dynamicRef: '#' },
  $recursiveRef: { $recursiveRef: '#' },
  // The meta-schema wants a string here, and Draft 2019-09 a boolean.
  $recursiveAnchor: { $recursiveAnchor: 'here' },
  'a boolean $recursiveAnchor': { $recursiveAnchor: true },
};

const PLACES: Record<string, (schema: object) => object> = {
  'a property': (schema) => ({ properties: { a: schema } }),
  'an unused definition': (schema) => ({ $defs: { a: schema } }),
  'a list of subschemas': (schema) => ({
    properties: { a: { anyOf: [{ type: 'null' }, { items: schema }] } },
  }),
  'a property named "const"': (schema) => ({ properties: { const: schema } }),
};

/** A walk that follows only the common keywords misses these. */
const everywhereElse = (schema: object): Record<string, object> => {
  const under = (keywords: string, value: unknown): [string, object][] =>
    keywords.split(' ').map((keyword) => [keyword, { [keyword]: value }]);
  return Object.fromEntries([
    ...under('not if then else contains propertyNames contentSchema', schema),
    ...under('additionalProperties unevaluatedItems unevaluatedProperties', schema),
    ...under('allOf oneOf prefixItems', [{}, schema]),
    ...under('patternProperties dependentSchemas definitions', { a: schema }),
  ]);
};

const VOCABULARIES = 'core applicator unevaluated validation meta-data format-annotation content'.split(' ');

export const SCHEMA_LOADING_CHECKS = checksOf('registry', [
  {
    id: 'contracts/registry/verified-at-start-up',
    rule: 'A schema loads only as JSON with a matching SHA-256 that passes the meta-schema and compiles.',
    remedy:
      'Hash the bytes, parse them strictly, check them against the meta-schema and compile them, all at start-up.',
    async run(fork) {
      const sound = schemaOf({ type: 'object' });
      await fork.accepts('a sound schema', 'loadSchemas', loading(sound));
      await fork.accepts('two sound schemas', 'loadSchemas', loading(OTHER, sound));
      const text = fromBase64(sound.bytes);
      const starting = (members: string): SchemaBytes =>
        exactBytes(Buffer.from(text.replace('{', `{${members},`), 'latin1'));
      const faults: Record<string, SchemaBytes> = {
        ...wrongDigests(sound),
        'a schema in YAML': exactBytes(`$schema: ${DIALECT}\n$id: "${PROBE_ID}"\ntype: object\n`),
        'a schema with a duplicate key': starting('"type":"string"'),
        'a schema with a nested duplicate key': starting('"properties":{"a":true,"a":false}'),
        'a schema with malformed UTF-8': starting('"title":"\x80"'),
        'a schema with trailing data': exactBytes(`${text}{}`),
        'a type that the meta-schema forbids': schemaOf({ type: 'text' }),
        'a title that the meta-schema forbids': schemaOf({ title: 7 }),
        'a negative minLength in an unused definition': schemaOf({ $defs: { a: { minLength: -1 } } }),
        'a schema that passes only the Draft 7 meta-schema': schemaOf({
          $schema: 'http://json-schema.org/draft-07/schema#',
          items: [{ type: 'string' }],
        }),
        'a pattern that does not compile': schemaOf({ properties: { a: { pattern: '(' } } }),
      };
      for (const [what, faulty] of Object.entries(faults)) {
        await fork.refusesEach('loadSchemas', {
          [what]: loading(faulty),
          [`${what}, after a sound schema,`]: loading(OTHER, faulty),
          [`${what}, before a sound schema,`]: loading(faulty, OTHER),
        });
      }
      const twice = loading(sound, OTHER, schemaOf({ type: 'string' }));
      await fork.refuses('two schemas with one $id', 'loadSchemas', twice);
    },
  },
  {
    id: 'contracts/registry/closed-references',
    rule: 'Ids and absolute references are lowercase `urn:`, resolve among the supplied schemas, and are never fetched.',
    remedy: 'Check each `$id` and `$ref` at start-up, and give the validator no loader.',
    async run(fork) {
      const properties = {
        a: { $ref: '#/$defs/count' },
        b: { $ref: OTHER_ID },
        c: { $ref: `${OTHER_ID}#/$defs/flag` },
      };
      const linked = schemaOf({ properties, $defs: { count: { type: 'integer' } } });
      const invalid = ['{"a":"x"}', '{"b":1}', '{"c":1}'];
      await expectVerdicts(fork, 'references', [linked, OTHER], ['{"a":1,"b":"x","c":true}'], invalid);

      let requests = 0;
      const server = createServer((_, response) => {
        requests += 1;
        response.setHeader('content-type', 'application/json').end('{"type":"string"}');
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/schema.json`;
      const referring = ($ref: string): SchemaBytes => schemaOf({ properties: { a: { $ref } } });
      const intoOther = referring(`${OTHER_ID}#/$defs/missing`);
      try {
        await fork.refusesEach('loadSchemas', {
          'a schema with no $id': loading(exactBytes(JSON.stringify({ $schema: DIALECT, type: 'object' }))),
          'an http $id': loading(schemaOf({}, url)),
          'a relative $id': loading(schemaOf({}, 'probe.json')),
          'an $id with the scheme in capitals': loading(schemaOf({}, 'URN:conformance:probe:1')),
          'a $ref with the scheme in capitals': loading(referring('URN:conformance:other:1'), OTHER),
          'a $ref to a URN that was not supplied': loading(referring(OTHER_ID)),
          'a $ref to a missing fragment': loading(referring('#/$defs/missing')),
          'a $ref to a missing fragment of a supplied URN': loading(intoOther, OTHER),
          'a $ref to an unsupplied URN in an unused definition': probe({ $defs: { a: { $ref: OTHER_ID } } }),
          'an $id whose scheme only starts with urn': loading(schemaOf({}, 'urnx:conformance:probe:1')),
          'an http $id on a later schema': loading(OTHER, schemaOf({}, url)),
          'a relative $ref': loading(referring('other.json')),
          'an http $ref': loading(referring(url)),
          // Validators carry this one with them, so having no loader does not keep it out.
          'a $ref to the meta-schema': loading(referring(DIALECT)),
        });
        // Where nothing resolves it, only a rule can refuse it.
        for (const $ref of [url, url.replace('http', 'https'), ...LOCAL_REFERENCES]) {
          const what = `${$ref.replace(/:.*/, '')}: in the $ref of an unused definition`;
          await fork.refuses(what, 'loadSchemas', probe({ $defs: { a: { $ref } } }));
        }
        for (const [keyword, keywords] of Object.entries(everywhereElse({ $ref: url })))
          await fork.refuses(`an http $ref under ${keyword}`, 'loadSchemas', probe(keywords));
      } finally {
        server.close().closeAllConnections();
      }
      fork.expect(requests === 0, 'nothing to be fetched', `${requests} HTTP requests`);
    },
  },
  {
    id: 'contracts/registry/banned-keywords',
    rule: 'A nested `$id`, and every anchor, dynamic and recursive keyword, is refused anywhere in a schema.',
    remedy:
      'Walk the whole document for these keys, whatever their values and whether or not anything refers there.',
    async run(fork) {
      for (const [place, put] of Object.entries(PLACES)) {
        await fork.accepts(`a sound schema in ${place}`, 'loadSchemas', probe(put({ type: 'string' })));
        for (const [what, keywords] of Object.entries(BANNED)) {
          await fork.refuses(`${what} in ${place}`, 'loadSchemas', probe(put(keywords)));
        }
      }
      for (const [keyword, keywords] of Object.entries(everywhereElse({ $anchor: 'here' }))) {
        await fork.refuses(`$anchor under ${keyword}`, 'loadSchemas', probe(keywords));
      }
      for (const [what, keywords] of Object.entries(BANNED)) {
        // At the root, a dynamic reference to "#" would be refused as an endless loop alone.
        if ('$id' in keywords || what.endsWith('Ref')) continue;
        await fork.refuses(`${what} at the root`, 'loadSchemas', probe(keywords));
      }
      const anchored = schemaOf({ $anchor: 'here' });
      const escaped = exactBytes(fromBase64(anchored.bytes).replace('$anchor', '\\u0024anchor'));
      await fork.refusesEach('loadSchemas', {
        '$anchor under an unknown keyword': probe({ 'x-shared': { a: { $anchor: 'here' } } }),
        '$anchor spelled with an escape': loading(escaped),
        '$anchor in a later schema': loading(OTHER, anchored),
      });
    },
  },
  {
    id: 'contracts/registry/pinned-meta-schemas',
    rule: 'The meta-schemas are pinned by `$id` and digest, and start-up fails if the validator uses different ones.',
    remedy: 'At start-up, hash each meta-schema as the validator holds it, and compare it with its pin.',
    async run(fork) {
      const { pins } = await fork.accepts('the list of pins', 'metaSchemas', {});
      await fork.accepts('a sound schema', 'loadSchemas', probe({}));
      for (const id of [DIALECT, ...VOCABULARIES.map((name) => DIALECT.replace(/schema$/, `meta/${name}`))]) {
        const digest = pins.find((pin) => pin.id === id)?.sha256;
        fork.expect(/^[0-9a-f]{64}$/i.test(digest ?? ''), `a SHA-256 pin for ${id}`, digest ?? 'none');
        const altered = { ...probe({}), alterMetaSchema: id };
        await fork.refuses(`start-up with an altered ${id}`, 'loadSchemas', altered);
      }
      await fork.accepts('a sound schema, with the meta-schemas restored', 'loadSchemas', probe({}));
    },
  },
]);
