package com.example.outbox.contracts;

/** A deliberate no. It ends up in logs, so it quotes no value from a payload. */
public final class ContractRefusal extends RuntimeException {
  ContractRefusal(String problem) {
    super(problem);
  }

  static void require(boolean condition, String problem) {
    if (!condition) throw new ContractRefusal(problem);
  }
}
