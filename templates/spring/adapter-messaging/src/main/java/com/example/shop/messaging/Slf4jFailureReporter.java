package com.example.shop.messaging;

import com.example.shop.application.OutboxRelayFailureReport;
import com.example.shop.application.OutboxRelayFailureReportPort;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

public record Slf4jFailureReporter(String brokerId) implements OutboxRelayFailureReportPort {
  private static final Logger log = LoggerFactory.getLogger(Slf4jFailureReporter.class);

  @Override
  public void report(OutboxRelayFailureReport report) {
    try {
      boolean dead = report.code() == OutboxRelayFailureReport.Code.OUTBOX_DEAD_LETTER;
      var entry =
          log.atError()
              .setCause(report.cause())
              .addKeyValue("error.code", report.code().name())
              .addKeyValue("error.category", "DEPENDENCY")
              .addKeyValue("dependency_name", brokerId)
              .addKeyValue("dependency_type", "messaging")
              .addKeyValue("outcome", dead ? "DEAD" : "FAILED")
              .addKeyValue("event_id", report.eventId())
              .addKeyValue("event_type", report.eventType())
              .addKeyValue("aggregate_id", report.aggregateId())
              .addKeyValue("correlation_id", report.correlationId())
              .addKeyValue("attempt_count", report.attemptCount())
              .addKeyValue(
                  "runbook_link", "runbook://outbox/" + (dead ? "dead-letter" : "publish-failed"));
      if (!dead) entry = entry.addKeyValue("next_attempt_at", report.nextAttemptAt().toString());
      entry.log("An outbox event was not published");
    } catch (RuntimeException ignored) {
      // There is nowhere left to report a failure to log.
    }
  }
}
