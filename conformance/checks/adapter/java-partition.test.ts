import { Partitioners } from 'kafkajs';
import fc from 'fast-check';
import { javaPartition } from './java-partition';

// The Java client itself is compared with it when its sender is certified.
test("agrees with kafkajs's Java-compatible partitioner on any key", () => {
  const partitionMetadata = Array.from({ length: 7 }, (_, partitionId) => ({ partitionId, leader: 1 }));
  const partition = Partitioners.DefaultPartitioner();
  fc.assert(
    fc.property(fc.uint8Array({ minLength: 1, maxLength: 40 }), (key) => {
      expect(javaPartition(key, 7)).toBe(
        partition({ partitionMetadata, message: { key: Buffer.from(key) } }),
      );
    }),
    { seed: 7, numRuns: 500 },
  );
});
