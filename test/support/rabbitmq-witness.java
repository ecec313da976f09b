import com.rabbitmq.client.*;
import com.rabbitmq.client.impl.*;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.*;

/** RabbitMQ's own client. It empties each queue named, and prints a line for each message with all that it made of it. */
class Witness {
  /** The last properties as they came off the wire, since the client reads unsigned numbers as wider signed ones. */
  static volatile byte[] frame;

  public static void main(String[] args) throws Exception {
    var factory = new ConnectionFactory() {
      protected FrameHandlerFactory createFrameHandlerFactory() throws IOException {
        var sockets = super.createFrameHandlerFactory();
        return (address, name) -> tapped(sockets.create(address, name));
      }
    };
    factory.setUri(args[0]);
    try (var connection = factory.newConnection()) {
      var channel = connection.createChannel();
      for (var queue : Arrays.copyOfRange(args, 1, args.length)) {
        for (GetResponse got; (got = channel.basicGet(queue, true)) != null; ) {
          var headers = new HashMap<>(got.getProps().getHeaders());
          headers.keySet().removeIf(name -> name.startsWith("x-lagwise-"));
          var properties = got.getProps().builder().headers(null).build().toString().getBytes("UTF-8");
          System.out.println(String.join(" ", queue, "" + headers.get("n"), hex(got.getBody()), hex(properties), typed(headers), hex(frame)));
        }
      }
    }
  }

  static FrameHandler tapped(FrameHandler handler) {
    return (FrameHandler) Proxy.newProxyInstance(FrameHandler.class.getClassLoader(), new Class<?>[] {FrameHandler.class}, (proxy, method, given) -> {
      try {
        var result = method.invoke(handler, given);
        if (result instanceof Frame read && read.type == AMQP.FRAME_HEADER) frame = read.getPayload();
        return result;
      } catch (java.lang.reflect.InvocationTargetException thrown) {
        throw thrown.getCause();
      }
    });
  }

  static String typed(Object value) {
    if (value == null) return "void";
    if (value instanceof List<?> list) return "[" + String.join(",", list.stream().map(Witness::typed).toList()) + "]";
    if (value instanceof Map<?, ?> table) {
      var fields = table.entrySet().stream().map(field -> hex(field.getKey().toString().getBytes(java.nio.charset.StandardCharsets.UTF_8)) + "=" + typed(field.getValue()));
      return "{" + String.join(",", fields.sorted().toList()) + "}";
    }
    var text = value instanceof LongString string ? hex(string.getBytes()) : value instanceof byte[] bytes ? hex(bytes) : value instanceof Date date ? date.getTime() : value;
    return value.getClass().getSimpleName() + ":" + text;
  }

  static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }
}
