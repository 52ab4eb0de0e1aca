/** What each rule demands. This file loads no compiler, so listing the rules is cheap. */
export const ruleCatalogue = [
  {
    id: 'architecture/core-purity',
    rule: "The core's production code reaches only the core and the allow-list, and never the console or the global process.",
    remedy: 'Declare a port in the core and implement it in an adapter.',
  },
  {
    id: 'architecture/core-test-purity',
    rule: "The core's tests load no framework, logger or metrics library.",
    remedy: 'Test the core with plain fakes, and move tests that need the library next to an adapter.',
  },
  {
    id: 'architecture/core-manifest',
    rule: 'A core that is its own package declares no outside production dependency and resolves no banned library.',
    remedy: "Remove the dependency from the core's package.json or build file.",
  },
  {
    id: 'architecture/report-shape',
    rule: 'The failure report belongs to the core and has exactly the eight allowed fields, each readonly and of a safe type.',
    remedy: 'Keep only the allowed fields, as readonly strings, numbers, a date and a plain Error.',
  },
  {
    id: 'architecture/report-port',
    rule: 'The report port belongs to the core and has one method, which takes the report and nothing else. The core has no general logger port.',
    remedy: 'Give the port one method with one parameter, of the report type.',
  },
  {
    id: 'architecture/report-construction',
    rule: 'No report is built from an object that carries extra fields at run time.',
    remedy: 'Copy the allowed fields one by one.',
  },
  {
    id: 'architecture/no-noop-binding',
    rule: 'Every value that production code supplies as the report port leads to an implementation that uses the report.',
    remedy: 'Bind the real reporter on every path, whether messaging is on or off.',
  },
  {
    id: 'architecture/single-reporter',
    rule: 'The report port has exactly one production implementation, outside the composition root.',
    remedy: 'Keep one reporter, in an adapter, and only wire it in the composition root.',
  },
  {
    id: 'architecture/layers',
    rule: 'Imports point inwards: from bootstrap to adapters to the core, or along the configured edges.',
    remedy: 'Move what both sides need to the inner layer, or pass it in from the composition root.',
  },
  {
    id: 'architecture/no-leaked-types',
    rule: 'No port or public return type holds a type of a broker SDK or one that is internal to an adapter.',
    remedy: 'Return nothing, or map the value to a type that the core owns.',
  },
  {
    id: 'architecture/fail-closed-publisher',
    rule: 'The fail-closed publisher uses neither the fail-open logger nor any other.',
    remedy: 'Let the failure through. The relay reports it once, after the status change has committed.',
  },
] as const;

/** What only a Java codebase can break. */
export const javaOnlyRules = [
  {
    id: 'architecture/relay-not-a-bean',
    rule: 'A Java relay is constructed by hand in the composition root, and is no container bean.',
    remedy: 'Construct the relay with new inside the bean that schedules it.',
  },
] as const;

export type RuleId = (typeof ruleCatalogue)[number]['id'];
