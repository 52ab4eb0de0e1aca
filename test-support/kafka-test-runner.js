const { createEmptyTestResult } = require('@jest/test-result');
const runTests = require('./test-runner');

/** Without Kafka, a file's tests are reported as not run, and the file is never loaded. */
module.exports = async (globalConfig, config, environment, runtime, testFilePath, ...rest) => {
  const reason = process.env.OUTBOX_TEST_MISSING_kafka;
  if (!reason) return runTests(globalConfig, config, environment, runtime, testFilePath, ...rest);
  const title = `NOT RUN: ${reason}`;
  return {
    ...createEmptyTestResult(),
    testFilePath,
    numPendingTests: 1,
    testResults: [{ title, fullName: title, status: 'pending', ancestorTitles: [], failureMessages: [] }],
  };
};
