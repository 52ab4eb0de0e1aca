// What `npm start` certifies: the reference implementation, as each kind of subject.
export default {
  relay: {
    module: './fixtures/relays/reference/driver.ts',
    endToEnd: { module: './fixtures/adapters/reference/kafka.ts' },
  },
  adapters: [
    {
      name: 'reference',
      broker: 'kafka',
      module: './fixtures/adapters/reference/kafka.ts',
      credentials: true,
    },
  ],
  architecture: {
    tsconfig: 'reference-impl/tsconfig.architecture.json',
    core: ['reference-impl/core/**'],
    compositionRoot: ['reference-impl/bootstrap/**', 'reference-impl/index.ts'],
    adapters: ['reference-impl/**'],
    // R1 is not connected to the R0 runtime, in either direction.
    layers: { contracts: ['reference-impl/contracts/**'] },
    edges: { contracts: [], bootstrap: ['core', 'adapters'] },
    reportType: 'OutboxRelayFailureReport',
    reportPort: 'OutboxRelayFailureReportPort',
  },
  contracts: { module: 'dist/fixtures/contracts/reference/driver.js', referenceBytes: true },
};
