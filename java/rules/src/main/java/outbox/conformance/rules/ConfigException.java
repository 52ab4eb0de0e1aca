package outbox.conformance.rules;

/** The config does not fit the classes, so no rule can give a verdict. */
final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  ConfigException(String message) {
    super(message);
  }
}
