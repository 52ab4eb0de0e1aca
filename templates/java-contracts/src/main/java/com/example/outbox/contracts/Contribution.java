package com.example.outbox.contracts;

import java.util.List;

/** What a module offers to the catalog. */
public record Contribution(
    String id,
    int version,
    String destination,
    Class<? extends Record> payloadType,
    List<String> fieldOrder,
    SchemaSource schema) {}
