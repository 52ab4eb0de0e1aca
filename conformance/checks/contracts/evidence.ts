import { NotRun } from '../../harness/check';
import { firstDifference } from './encoder';
import { membersOf, readJson } from './exact-json';
import { capable, type ContractsCheck, type Fork } from './fork';
import { isRefusal, type Params, type Result } from './protocol';
import { fromBase64, toBase64 } from './samples';

type Parts = Params<'combineEvidence'>['parts'];

function allPassed(fork: Fork): Parts {
  return (fork.hello.evidenceParts ?? []).map((id) => ({ id, passed: true }));
}

export const EVIDENCE_CHECKS: ContractsCheck[] = [
  {
    id: 'contracts/evidence/validated-manifest',
    level: 'required',
    needs: capable('evidence', 'registry'),
    rule: 'A manifest passes only by validating against its schema, which the same registry loads.',
    remedy: 'Load the manifest schema like any other, and accept a manifest only on its verdict.',
    async run(fork) {
      const { manifest, schemas, schemaId } = await fork.accepts('all parts', 'combineEvidence', {
        parts: allPassed(fork),
      });
      await fork.accepts('the combined manifest', 'checkEvidence', { manifest });
      const text = fromBase64(manifest);
      readJson('the manifest', text);
      const members = membersOf(JSON.parse(text));
      const variants: Record<string, string> = {
        'an empty manifest': '{}',
        'a manifest with trailing data': `${text}{}`,
        'a manifest with a duplicate key': text.replace(/"[^"]*"\s*:/, '$&null,$&'),
      };
      for (const [name, value] of Object.entries(members)) {
        variants[`a manifest without ${name}`] = JSON.stringify({ ...members, [name]: undefined });
        variants[`a manifest with a mistyped ${name}`] = JSON.stringify({
          ...members,
          [name]: typeof value === 'boolean' ? 0 : true,
        });
      }

      await fork.accepts("the manifest's schema", 'loadSchemas', { schemas });
      const validates = async (what: string, bytes: string): Promise<boolean> => {
        const reply = await fork.ask(what, 'validate', { schemaId, bytes });
        return !isRefusal(reply) && reply.valid;
      };
      fork.expect(
        await validates('the manifest', manifest),
        'the manifest to be valid under its schema',
        'invalid',
      );
      const invalid: Record<string, Params<'checkEvidence'>> = {};
      for (const [what, variant] of Object.entries(variants)) {
        if (!(await validates(what, toBase64(variant)))) invalid[what] = { manifest: toBase64(variant) };
      }
      fork.expect('an empty manifest' in invalid, 'a schema that an empty manifest fails', 'it allows {}');
      await fork.refusesEach('checkEvidence', invalid);
    },
  },
  {
    id: 'contracts/evidence/order-independent',
    level: 'required',
    needs: capable('evidence'),
    rule: 'The combined manifest is the same whatever order its parts ran in.',
    remedy: 'Sort the parts, and leave times and paths out of the manifest.',
    async run(fork) {
      const parts = allPassed(fork);
      if (parts.length < 2)
        throw new NotRun('the driver declares fewer than two evidenceParts, so they have one order');
      const { manifest } = await fork.accepts('all parts', 'combineEvidence', { parts });
      const compare = (when: string, wanted: string, found: string): void =>
        fork.expect(
          found === wanted,
          `the same manifest ${when}`,
          firstDifference(fromBase64(wanted), fromBase64(found)),
        );
      const orders = { reversed: parts.toReversed(), rotated: [...parts.slice(1), ...parts.slice(0, 1)] };
      for (const [how, reordered] of Object.entries(orders)) {
        const other = (await fork.accepts(`the parts ${how}`, 'combineEvidence', { parts: reordered }))
          .manifest;
        compare(`with its parts ${how}`, manifest, other);
      }
      // Claims are often listed as their parts fail, which a full pass never shows.
      const failed = parts.map(({ id }) => ({ id, passed: false }));
      const one = await fork.ask('failed parts', 'combineEvidence', { parts: failed });
      await fork.connection.restart();
      const again = await fork.accepts('all parts in a new process', 'combineEvidence', { parts });
      const other = await fork.ask('failed parts reversed', 'combineEvidence', {
        parts: failed.toReversed(),
      });
      compare('in a new process', manifest, again.manifest);
      if (!isRefusal(one) && !isRefusal(other))
        compare('with its failed parts reversed', one.manifest, other.manifest);
    },
  },
  {
    id: 'contracts/evidence/unsupported-claims',
    level: 'required',
    needs: capable('evidence'),
    rule: 'The manifest lists what is not proven, and a part that failed or did not run proves nothing.',
    remedy: 'Start with every claim unsupported, and remove one only for a part that ran and passed.',
    async run(fork) {
      const parts = allPassed(fork);
      const best = await fork.accepts('all parts', 'combineEvidence', { parts });
      const expectListed = (
        what: string,
        { manifest, unsupportedClaims }: Result<'combineEvidence'>,
      ): void => {
        for (const claim of unsupportedClaims)
          fork.expect(
            fromBase64(manifest).includes(claim),
            `the manifest to list ${claim} with ${what}`,
            'it is not there',
          );
      };
      expectListed('all parts', best);
      const lesser: Record<string, Parts> = {};
      for (const { id } of parts) {
        lesser[`${id} not run`] = parts.filter((part) => part.id !== id);
        lesser[`${id} failed`] = parts.map((part) => ({ ...part, passed: part.id !== id }));
      }
      Object.assign(lesser, {
        'no part run': [],
        'every part failed': parts.map(({ id }) => ({ id, passed: false })),
      });
      const lists = new Map<string, string[]>();
      for (const [what, given] of Object.entries(lesser)) {
        const reply = await fork.ask(what, 'combineEvidence', { parts: given });
        if (isRefusal(reply)) continue;
        lists.set(what, reply.unsupportedClaims);
        expectListed(what, reply);
        if (parts.length > 0)
          fork.expect(
            reply.manifest !== best.manifest,
            `the manifest to show ${what}`,
            'the manifest of a full pass',
          );
        if (!given.some(({ passed }) => passed))
          fork.expect(reply.unsupportedClaims.length > 0, `unsupported claims with ${what}`, 'none');
      }
      for (const [what, listed] of lists) {
        const owed = [...best.unsupportedClaims, ...(lists.get(what.replace(/ failed$/, ' not run')) ?? [])];
        const dropped = [...new Set(owed)].filter((claim) => !listed.includes(claim));
        fork.expect(
          dropped.length === 0,
          `no claim to be proven by ${what}`,
          `${dropped.join(', ')} left the list`,
        );
      }
    },
  },
];
