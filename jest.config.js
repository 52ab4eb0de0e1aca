const shared = {
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023', parser: { syntax: 'typescript' } } }] },
  modulePathIgnorePatterns: ['<rootDir>/fixtures/codebases/'],
};

module.exports = {
  testTimeout: 120_000,
  maxWorkers: 2,
  projects: [{ ...shared, displayName: 'unit', testMatch: ['<rootDir>/**/*.test.ts'] }],
};
