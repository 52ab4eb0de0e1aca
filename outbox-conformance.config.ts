// What `npm start` certifies: the reference implementation, as each kind of subject.
export default {
  relay: { module: './fixtures/relays/reference/driver.ts' },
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
    compositionRoot: ['reference-impl/bootstrap/**'],
    reportType: 'OutboxRelayFailureReport',
    reportPort: 'OutboxRelayFailureReportPort',
  },
};
