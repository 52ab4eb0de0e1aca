const names = (list: string): string[] => list.trim().split(/\s+/);

/** Package patterns, and the JDK's logger classes. */
export const loggers = names(`
  org.slf4j.. java.util.logging.. ch.qos.logback.. org.apache.log4j.. org.apache.logging.. org.tinylog..
  org.apache.commons.logging.. org.jboss.logging.. com.google.common.flogger.. net.logstash.logback..
  java.lang.System$Logger java.lang.System$LoggerFinder
`);

export const bannedLibraries = [
  ...loggers,
  ...names(`
    org.springframework.. io.quarkus.. io.micronaut.. com.google.inject.. org.hibernate.. jakarta.persistence..
    jakarta.enterprise.. io.micrometer.. io.opentelemetry.. io.prometheus.. com.codahale.metrics..
  `),
];

/** The same libraries as `group:artifact`, where the group is not their package. */
export const bannedModules = names(`
  log4j:* ch.qos.reload4j:* commons-logging:* com.google.flogger:* io.dropwizard.metrics:*
`);

export const buildTools = names(`
  org.projectlombok:* com.tngtech.archunit:* outbox-conformance:* com.github.spotbugs:* com.google.errorprone:*
`);

export const brokerSdks = names(`
  org.apache.kafka.. org.springframework.kafka.. io.confluent.. reactor.kafka.. com.rabbitmq..
  org.springframework.amqp.. jakarta.jms.. javax.jms.. org.springframework.jms.. org.apache.activemq..
  org.apache.pulsar.. org.springframework.pulsar.. org.apache.rocketmq.. io.nats.. org.eclipse.paho..
  redis.clients.. io.lettuce.. software.amazon.awssdk.services.[sqs|sns|kinesis|eventbridge]..
  com.google.cloud.pubsub.. com.google.pubsub.. com.azure.messaging..
`);
