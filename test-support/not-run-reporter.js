const path = require('node:path');

/** Ends the output with what did not run. With OUTBOX_REQUIRE_ALL=1, any such test fails the run. */
module.exports = class NotRunReporter {
  onRunComplete(_contexts, results) {
    const required = process.env.OUTBOX_REQUIRE_ALL === '1';
    const notRun = results.testResults.flatMap(({ testFilePath, testResults }) =>
      testResults
        .filter(({ status }) => status !== 'passed' && status !== 'failed')
        // Tests that `jest -t` leaves out are also pending, and need no alarm.
        .filter(({ fullName }) => required || fullName.includes('NOT RUN'))
        .map(({ fullName }) => `  ${path.relative('.', testFilePath)}: ${fullName}\n`),
    );
    if (notRun.length > 0) {
      process.stderr.write(`\nINCOMPLETE: these tests did not run, and prove nothing.\n${notRun.join('')}\n`);
      if (required) this.error = new Error('OUTBOX_REQUIRE_ALL=1 allows no test to be left out.');
    }
    const failed = results.numFailedTests + results.numRuntimeErrorTestSuites;
    process.stderr.write(
      `${results.numPassedTests} passed, ${failed} failed, ${results.numPendingTests} skipped\n`,
    );
  }

  getLastError() {
    return this.error;
  }
};
