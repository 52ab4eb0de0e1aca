const project = (displayName, suffix, options) => ({
  displayName,
  testMatch: [`<rootDir>/**/*${suffix}`],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023', parser: { syntax: 'typescript' } } }] },
  testRunner: '<rootDir>/test-support/test-runner.js',
  modulePathIgnorePatterns: ['<rootDir>/fixtures/codebases/'],
  ...options,
});

// Jest runs a project's global hooks only when one of its tests is selected.
const starting = (service) => ({
  globalSetup: `<rootDir>/test-support/start-${service}.ts`,
  globalTeardown: '<rootDir>/test-support/stop-services.ts',
});

// Too slow for every change. Each starts the servers that it needs.
const long = project('long', '.long.test.ts');

module.exports = {
  testTimeout: 900_000,
  maxWorkers: 2,
  reporters: ['default', '<rootDir>/test-support/not-run-reporter.js'],
  projects: process.env.OUTBOX_LONG_TESTS
    ? [long]
    : [
        project('unit', '.test.ts', {
          testPathIgnorePatterns: ['/node_modules/', '\\.(pg|kafka|long)\\.test\\.ts$'],
        }),
        project('postgres', '.pg.test.ts', starting('postgres')),
        project('kafka', '.kafka.test.ts', {
          ...starting('kafka'),
          testRunner: '<rootDir>/test-support/kafka-test-runner.js',
        }),
      ],
};
