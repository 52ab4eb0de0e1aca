// What `npm start` certifies: the reference implementation, as each kind of subject.
export default {
  relay: { module: './fixtures/relays/reference/driver.ts' },
  architecture: {
    tsconfig: 'reference-impl/tsconfig.architecture.json',
    core: ['reference-impl/core/**'],
    compositionRoot: ['reference-impl/bootstrap/**'],
    reportType: 'OutboxRelayFailureReport',
    reportPort: 'OutboxRelayFailureReportPort',
  },
};
