# Stands in for confluentinc/cp-kafka where no image can be pulled: Apache's jars behind the same entry script.
FROM offline/base:latest
COPY lib /opt/kafka/lib
COPY run /etc/confluent/docker/run
