messaging.broker: kafka
logging.structured.format.console: logstash

spring:
  main.banner-mode: 'off'
  datasource.url: ${DATABASE_URL}
  kafka.bootstrap-servers: ${KAFKA_BROKERS}
