const { default: runTests } = require('jest-circus/runner');

/** Once one concurrent test has ended, Jest would refuse the others every module that they load late. */
module.exports = (globalConfig, config, environment, runtime, ...rest) => {
  runtime.leaveTestCode = () => undefined;
  return runTests(globalConfig, config, environment, runtime, ...rest);
};
