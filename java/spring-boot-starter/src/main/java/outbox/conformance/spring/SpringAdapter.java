package outbox.conformance.spring;

import java.util.HashMap;
import java.util.Map;
import org.springframework.beans.factory.config.NamedBeanHolder;
import outbox.conformance.driver.Adapter;
import outbox.conformance.driver.Endpoint;
import outbox.conformance.driver.Message;

/** Reads the whole application's configuration, and makes only the sender and what it needs. */
final class SpringAdapter implements Adapter {
  private final OnDemandContext context;
  private final SpringDriver.Sender seam;
  private final NamedBeanHolder<?> sender;

  SpringAdapter(SpringDriver driver, Endpoint endpoint) {
    SocketGuard.allowKafka(endpoint.host(), endpoint.port());
    context = OnDemandContext.of(driver, producerProperties(endpoint));
    seam = driver.kafkaSender;
    sender = context.getBeanFactory().resolveNamedBean(seam.type());
  }

  @Override
  public void send(Message message) throws Exception {
    seam.send().run(sender.getBeanInstance(), message);
  }

  @Override
  public void close() {
    context.close();
  }

  @Override
  public Closes closes() {
    return context.isToldOfClose(sender) ? Closes.SENDER : Closes.CONTAINER;
  }

  private static Map<String, Object> producerProperties(Endpoint endpoint) {
    Map<String, Object> values = new HashMap<>();
    endpoint
        .kafkaSettings()
        .forEach(
            (name, value) ->
                values.put("spring.kafka.producer.properties." + name, value.toString()));
    String address = endpoint.host() + ":" + endpoint.port();
    values.put("spring.kafka.bootstrap-servers", address);
    values.put("spring.kafka.producer.bootstrap-servers", address);
    return values;
  }
}
