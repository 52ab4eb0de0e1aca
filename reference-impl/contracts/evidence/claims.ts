import { deepFreeze } from '../mint';

export interface ClaimRule {
  readonly id: string;
  readonly text: string;
  /** The parts that must all have passed. With none, nothing can prove the claim. */
  readonly needs: readonly string[];
}

/** Sorted by id, which is their order in a manifest. */
export const CLAIMS: readonly ClaimRule[] = deepFreeze([
  {
    id: 'broker-acknowledgement',
    text: 'An envelope counts as published only once a broker holds it.',
    needs: [],
  },
  {
    id: 'consumer-compatibility-full-suite',
    text: 'Each consumer reads every version of the contracts that it subscribes to.',
    needs: [],
  },
  {
    id: 'contract-properties',
    text: 'Every check of the contracts suite passes.',
    needs: ['contracts-suite'],
  },
  {
    id: 'cross-language-vectors',
    text: 'An implementation in another language gives the same keys, digests and envelopes.',
    needs: ['contracts-suite', 'python-vectors'],
  },
  {
    id: 'json-schema-test-suite',
    text: 'Each Draft 2020-12 case of the JSON Schema Test Suite is answered rightly, or its schema is refused.',
    needs: ['json-schema-test-suite'],
  },
  {
    id: 'regex-engine-timeout',
    text: 'Patterns run in linear time, so a hostile string cannot stall validation.',
    needs: ['pathological-patterns'],
  },
  {
    id: 'topic-attestation',
    text: 'Each bound topic exists with the settings that its contracts need.',
    needs: [],
  },
]);
