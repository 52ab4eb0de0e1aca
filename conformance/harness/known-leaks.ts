/** Libraries that log payloads unless told not to, by a mark that their lines have in any log format. */
const KNOWN_LEAKS = [
  {
    mark: /LoggingProducerListener|Exception thrown when sending a message with key=/,
    fix:
      "Spring's LoggingProducerListener, which every KafkaTemplate has by default, logs the payload of a failed send. " +
      'Call setProducerListener(null) on the template, or give it one with setIncludeContents(false).',
  },
];

/** How to mend a leak, where these lines, which hold the secret, show who wrote them. */
export const fixForLeak = (lines: readonly string[]): string | undefined =>
  KNOWN_LEAKS.find(({ mark }) => lines.some((line) => mark.test(line)))?.fix;
