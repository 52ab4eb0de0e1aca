package outbox.conformance.spring;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import outbox.conformance.driver.Suite;

/** Implements a broker port of the usual shape, so that the glue need not. */
final class BrokerProxy {
  private static final List<Class<?>> TOPIC_KEY_VALUE =
      List.of(String.class, String.class, String.class);

  private BrokerProxy() {}

  static <B> BiFunction<String, Suite, B> of(Class<B> port) {
    List<Method> methods =
        Arrays.stream(port.getMethods())
            .filter(method -> Modifier.isAbstract(method.getModifiers()))
            .toList();
    long sends = methods.stream().filter(BrokerProxy::isSend).count();
    long ids = methods.stream().filter(BrokerProxy::isId).count();
    if (!port.isInterface() || sends != 1 || ids > 1 || sends + ids != methods.size()) {
      throw new IllegalArgumentException(
          port.getName()
              + " is not an interface of only `void send(String topic, String key, String value)`"
              + " and `String brokerId()`. Give broker(...) a second argument that makes one.");
    }
    return (id, suite) -> {
      var identity = new Object();
      InvocationHandler handler =
          (proxy, method, args) -> {
            if (method.isDefault()) return InvocationHandler.invokeDefault(proxy, method, args);
            if (method.getDeclaringClass() == Object.class) {
              return args == null ? method.invoke(identity) : proxy == args[0];
            }
            if (isId(method)) return id;
            suite.send((String) args[0], (String) args[1], (String) args[2]);
            return null;
          };
      return port.cast(
          Proxy.newProxyInstance(port.getClassLoader(), new Class<?>[] {port}, handler));
    };
  }

  private static boolean isSend(Method method) {
    return method.getReturnType() == void.class
        && List.of(method.getParameterTypes()).equals(TOPIC_KEY_VALUE);
  }

  private static boolean isId(Method method) {
    return method.getReturnType() == String.class && method.getParameterCount() == 0;
  }
}
