package com.example.outbox.contracts;

import static java.nio.charset.StandardCharsets.UTF_8;

public final class PartitionKey {
  private PartitionKey() {}

  public static byte[] v1(
      String tenant, String destination, String aggregateType, String aggregateId) {
    var digest = new Digest("outbox.partition-key.v1");
    digest.text(tenant).text(destination).text(aggregateType).text(aggregateId);
    return digest.hex().getBytes(UTF_8);
  }
}
