import { closedObject, listOf, refuseDuplicates, sortedBy } from '../arguments';
import { canonicalJson } from '../json/canonical';
import { ContractRefusal } from '../refusal';
import { createSchemaRegistry } from '../schema/registry';
import { CLAIMS } from './claims';
import { EVIDENCE_SCHEMA_ID, evidenceSchema } from './manifest-schema';

/** The result of one body of checks. It holds no time or path, so that equal results give equal bytes. */
export interface EvidencePart {
  readonly id: string;
  readonly status: 'passed' | 'failed' | 'not-run';
  readonly summary: string;
  readonly counts: Readonly<Record<string, number>>;
}

export interface EvidenceManifest {
  formatVersion: 1;
  level: 'R1';
  parts: EvidencePart[];
  provenClaims: { id: string; text: string; provenBy: readonly string[] }[];
  unsupportedClaims: { id: string; text: string; reason: string }[];
}

/** The manifest's bytes, which do not depend on the order of the parts. */
export function combineEvidence(parts: readonly EvidencePart[]): Uint8Array {
  const bytes = Buffer.from(`${JSON.stringify(derive(parts), null, 2)}\n`);
  readEvidence(bytes);
  return bytes;
}

/** Accepts a manifest that its schema accepts, through the registry, and whose claims follow from its parts. */
export function readEvidence(bytes: Uint8Array): EvidenceManifest {
  const verdict = createSchemaRegistry([evidenceSchema()]).validate(EVIDENCE_SCHEMA_ID, bytes);
  if (!verdict.valid) throw new ContractRefusal('SCHEMA_VIOLATION', verdict.path, verdict.problem);
  const manifest = JSON.parse(Buffer.from(bytes).toString()) as EvidenceManifest;
  if (canonicalJson(manifest) !== canonicalJson(derive(manifest.parts))) {
    throw new ContractRefusal('UNPROVEN_CLAIM', '$', 'is not the manifest that its own parts combine to');
  }
  return manifest;
}

function derive(given: readonly EvidencePart[]): EvidenceManifest {
  const parts = sortedBy(listOf(given, 'parts').map(normalize), ({ id }) => id);
  refuseDuplicates(
    parts.map(({ id }) => id),
    'parts',
    'part',
  );
  const statusOf = (id: string): string => parts.find((part) => part.id === id)?.status ?? 'not-run';
  const manifest: EvidenceManifest = {
    formatVersion: 1,
    level: 'R1',
    parts,
    provenClaims: [],
    unsupportedClaims: [],
  };
  for (const { id, text, needs } of CLAIMS) {
    const gaps = needs
      .filter((part) => statusOf(part) !== 'passed')
      .map((part) => `${part}: ${statusOf(part)}`);
    const reason = needs.length === 0 ? 'no check can prove this yet' : gaps.join(', ');
    if (reason) manifest.unsupportedClaims.push({ id, text, reason });
    else manifest.provenClaims.push({ id, text, provenBy: needs });
  }
  return manifest;
}

function normalize(part: EvidencePart, index: number): EvidencePart {
  const { id, status, summary, counts } = closedObject(part, `parts[${index}]`, [
    'id',
    'status',
    'summary',
    'counts',
  ]);
  return {
    id,
    status,
    summary,
    counts: Object.fromEntries(sortedBy(Object.entries({ ...counts }), ([key]) => key)),
  };
}
