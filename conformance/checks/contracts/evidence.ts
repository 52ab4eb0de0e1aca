import { NotRun } from '../../harness/check';
import { membersOf, readJson, withDuplicateKey } from './exact-json';
import { capable, checksOf, type Fork } from './fork';
import type { Params, Result } from './protocol';
import { fromBase64, toBase64 } from './samples';
import { isValid } from './validation';

type Parts = Params<'combineEvidence'>['parts'];
type Combined = Result<'combineEvidence'>;

const everyPart = ({ hello }: Fork, passed: boolean): Parts =>
  (hello.evidenceParts ?? []).map((id) => ({ id, passed }));

export const EVIDENCE_CHECKS = checksOf('evidence', [
  {
    id: 'contracts/evidence/validated-manifest',
    needs: capable('evidence', 'registry'),
    rule: 'A manifest passes only by validating against its schema, which the same registry loads.',
    remedy: 'Load the manifest schema like any other, and accept a manifest only on its verdict.',
    async run(fork) {
      const parts = everyPart(fork, true);
      const { manifest, schemas, schemaId } = await fork.accepts('all parts', 'combineEvidence', { parts });
      await fork.accepts('the combined manifest', 'checkEvidence', { manifest });
      const text = fromBase64(manifest);
      readJson('the manifest', text);
      const members = membersOf(JSON.parse(text));
      const variants: Record<string, string> = {
        'an empty manifest': '{}',
        'a manifest with trailing data': `${text}{}`,
        'a manifest with a duplicate key': withDuplicateKey(text),
      };
      for (const [name, value] of Object.entries(members)) {
        variants[`a manifest without ${name}`] = JSON.stringify({ ...members, [name]: undefined });
        const mistyped = typeof value === 'boolean' ? 0 : true;
        variants[`a manifest with a mistyped ${name}`] = JSON.stringify({ ...members, [name]: mistyped });
      }

      await fork.accepts("the manifest's schema", 'loadSchemas', { schemas });
      const valid = await isValid(fork, 'the manifest', Buffer.from(manifest, 'base64'), schemaId);
      fork.expect(valid, 'the manifest to be valid under its schema', 'invalid');
      const invalid: Record<string, Params<'checkEvidence'>> = {};
      for (const [what, variant] of Object.entries(variants)) {
        if (!(await isValid(fork, what, variant, schemaId))) invalid[what] = { manifest: toBase64(variant) };
      }
      fork.expect('an empty manifest' in invalid, 'a schema that an empty manifest fails', 'it allows {}');
      await fork.refusesEach('checkEvidence', invalid);
    },
  },
  {
    id: 'contracts/evidence/order-independent',
    rule: 'The combined manifest is the same whatever order its parts ran in.',
    remedy: 'Sort the parts, and leave times and paths out of the manifest.',
    async run(fork) {
      const parts = everyPart(fork, true);
      if (parts.length < 2)
        throw new NotRun('the driver declares fewer than two evidenceParts, so they have one order');
      const first = await fork.accepts('all parts', 'combineEvidence', { parts });
      const compare = (when: string, wanted?: Combined, found?: Combined): void => {
        if (!wanted || !found) return;
        fork.expectSame(`the same manifest ${when}`, fromBase64(wanted.manifest), fromBase64(found.manifest));
      };
      const orders = { reversed: parts.toReversed(), rotated: [...parts.slice(1), ...parts.slice(0, 1)] };
      for (const [how, reordered] of Object.entries(orders)) {
        const other = await fork.accepts(`the parts ${how}`, 'combineEvidence', { parts: reordered });
        compare(`with its parts ${how}`, first, other);
      }
      // Claims are often listed as their parts fail, which a full pass never shows.
      const failed = everyPart(fork, false);
      const one = await fork.offers('failed parts', 'combineEvidence', { parts: failed });
      const reversed = failed.toReversed();
      const other = await fork.offers('failed parts reversed', 'combineEvidence', { parts: reversed });
      compare('with its failed parts reversed', one, other);
      await fork.expectSameInNewProcess();
    },
  },
  {
    id: 'contracts/evidence/unsupported-claims',
    rule: 'The manifest lists what is not proven, and a part that failed or did not run proves nothing.',
    remedy: 'Start with every claim unsupported, and remove one only for a part that ran and passed.',
    async run(fork) {
      const parts = everyPart(fork, true);
      const best = await fork.accepts('all parts', 'combineEvidence', { parts });
      const expectListed = (what: string, { manifest, unsupportedClaims }: Combined): void => {
        const text = fromBase64(manifest);
        for (const claim of unsupportedClaims)
          fork.expect(text.includes(claim), `the manifest to list ${claim} with ${what}`, 'it is not there');
      };
      expectListed('all parts', best);
      const lesser: Record<string, Parts> = {};
      for (const { id } of parts) {
        lesser[`${id} not run`] = parts.filter((part) => part.id !== id);
        lesser[`${id} failed`] = parts.map((part) => ({ ...part, passed: part.id !== id }));
      }
      lesser['no part run'] = [];
      lesser['every part failed'] = everyPart(fork, false);
      const lists = new Map<string, string[]>();
      for (const [what, given] of Object.entries(lesser)) {
        const reply = await fork.offers(what, 'combineEvidence', { parts: given });
        if (!reply) continue;
        lists.set(what, reply.unsupportedClaims);
        expectListed(what, reply);
        const shown = parts.length === 0 || reply.manifest !== best.manifest;
        fork.expect(shown, `the manifest to show ${what}`, 'the manifest of a full pass');
        if (!given.some(({ passed }) => passed))
          fork.expect(reply.unsupportedClaims.length > 0, `unsupported claims with ${what}`, 'none');
      }
      for (const [what, listed] of lists) {
        const owed = [...best.unsupportedClaims, ...(lists.get(what.replace(/ failed$/, ' not run')) ?? [])];
        const dropped = [...new Set(owed)].filter((claim) => !listed.includes(claim));
        const observed = `${dropped.join(', ')} left the list`;
        fork.expect(dropped.length === 0, `no claim to be proven by ${what}`, observed);
      }
    },
  },
]);
