package com.example.shop.bootstrap;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;

@ConfigurationProperties("outbox")
record OutboxProperties(
    int batchSize, int maxAttempts, Duration inFlightTimeout, Duration retryDelay) {}
