package com.example.outbox.conformance;

import com.example.outbox.contracts.EnvelopeEncoder;
import com.example.outbox.contracts.JsonLimits;
import java.io.IOException;
import outbox.conformance.driver.ContractsDriver;

public final class ContractsMain {
  private ContractsMain() {}

  public static void main(String[] args) throws IOException {
    ContractsDriver.serve(() -> new ContractsGlue(new EnvelopeEncoder(JsonLimits.DEFAULT)));
  }
}
