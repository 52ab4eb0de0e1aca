package com.example.shop.bootstrap;

import com.example.shop.application.OutboxPublisherPort;
import com.example.shop.application.OutboxRelay;
import com.example.shop.application.OutboxRelayFailureReportPort;
import com.example.shop.application.OutboxStorePort;
import com.example.shop.domain.RetryPolicy;
import java.time.Clock;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(OutboxProperties.class)
class OutboxConfiguration {
  @Bean
  Clock clock() {
    return Clock.systemUTC();
  }

  /** The relay is built by hand, so that no proxy or transaction can come round it. */
  @Bean
  OutboxScheduler outboxScheduler(
      OutboxStorePort store,
      OutboxPublisherPort publisher,
      OutboxRelayFailureReportPort reporter,
      Clock clock,
      OutboxProperties outbox) {
    var retries = new RetryPolicy(outbox.maxAttempts(), outbox.retryDelay());
    var settings = new OutboxRelay.Settings(outbox.batchSize(), outbox.inFlightTimeout(), retries);
    return new OutboxScheduler(new OutboxRelay(store, publisher, reporter, clock, settings));
  }
}
