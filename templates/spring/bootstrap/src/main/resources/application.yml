outbox:
  batch-size: 100
  max-attempts: 10
  in-flight-timeout: 5m
  retry-delay: 1s
  poll-interval: 500ms

spring:
  jpa.hibernate.ddl-auto: validate
  datasource.hikari:
    exception-override-class-name: com.example.shop.persistence.DemotedServer
    validation-timeout: 1000
    data-source-properties:
      # In seconds. A host that vanishes sends no reset.
      socketTimeout: 6
      # The detail of a database error quotes the row, and so the payload.
      logServerErrorDetail: false
  kafka.producer:
    acks: all
    properties.enable.idempotence: true
