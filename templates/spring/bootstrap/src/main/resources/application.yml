outbox:
  batch-size: 100
  max-attempts: 10
  in-flight-timeout: 5m
  retry-delay: 1s
  poll-interval: 500ms

spring:
  jpa.hibernate.ddl-auto: validate
  # The detail of a database error quotes the row, and so the payload.
  datasource.hikari.data-source-properties.logServerErrorDetail: false
  kafka.producer:
    acks: all
    properties.enable.idempotence: true
