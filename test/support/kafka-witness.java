import com.fasterxml.jackson.databind.*;
import java.io.*;
import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.*;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.*;
import org.apache.kafka.streams.*;

/** Kafka's own client, driven by one JSON line at a time. It judges bytes, and joins the kinds of group kafkajs cannot. */
class Witness {
  static final Map<String, AutoCloseable> members = new HashMap<>();
  static final Duration MOMENT = Duration.ofMillis(100);
  static String brokers;

  public static void main(String[] args) throws Exception {
    brokers = args[0];
    var json = new ObjectMapper();
    var lines = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = lines.readLine()) != null; ) {
      Map<String, Object> reply = new HashMap<>();
      try {
        reply.put("result", run(json.readTree(line)));
      } catch (Exception error) {
        reply.put("error", error + " " + error.getCause());
      }
      System.out.println("reply " + json.writeValueAsString(reply));
    }
    Runtime.getRuntime().halt(0);
  }

  static Object run(JsonNode ask) throws Exception {
    String topic = ask.path("topic").asText();
    var config = new HashMap<String, Object>(Map.of("bootstrap.servers", brokers));
    ask.path("config").fields().forEachRemaining(field -> config.put(field.getKey(), field.getValue().asText()));
    return switch (ask.get("do").asText()) {
      case "write" -> write(config, topic, ask.get("records"));
      case "read" -> read(config, topic);
      case "join" -> join(config, topic);
      case "share" -> share(config, topic, ask.get("accept").asInt());
      case "stream" -> stream(config, topic);
      case "leave" -> leave(ask.get("member").asText());
      default -> throw new IllegalArgumentException(ask.toString());
    };
  }

  static byte[] bytes(JsonNode hex) {
    return hex.isNull() ? null : HexFormat.of().parseHex(hex.asText());
  }

  static String hex(byte[] bytes) {
    return bytes == null ? null : HexFormat.of().formatHex(bytes);
  }

  static List<Integer> write(Map<String, Object> config, String topic, JsonNode records) throws Exception {
    try (var producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
      var sent = new ArrayList<java.util.concurrent.Future<RecordMetadata>>();
      for (var record : records) {
        var headers = new RecordHeaders();
        for (var header : record.get("headers")) headers.add(new String(bytes(header.get(0)), "UTF-8"), bytes(header.get(1)));
        sent.add(producer.send(new ProducerRecord<>(topic, null, bytes(record.get("key")), bytes(record.get("body")), headers)));
      }
      producer.flush();
      var partitions = new ArrayList<Integer>();
      for (var future : sent) partitions.add(future.get().partition());
      return partitions;
    }
  }

  static List<Object> read(Map<String, Object> config, String topic) throws Exception {
    try (var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      var found = new ArrayList<Object>();
      for (int id = 0; id < consumer.partitionsFor(topic).size(); id++) {
        var partition = new TopicPartition(topic, id);
        consumer.assign(List.of(partition));
        consumer.seekToBeginning(List.of(partition));
        for (long end = consumer.endOffsets(List.of(partition)).get(partition); consumer.position(partition) < end; ) {
          for (var record : consumer.poll(MOMENT)) {
            var headers = new ArrayList<Object>();
            for (var header : record.headers()) headers.add(Arrays.asList(hex(header.key().getBytes("UTF-8")), hex(header.value())));
            var fields = new HashMap<String, Object>(Map.of("partition", id, "timestampMs", record.timestamp(), "headers", headers));
            fields.put("key", hex(record.key()));
            fields.put("body", hex(record.value()));
            found.add(fields);
          }
        }
      }
      return found;
    }
  }

  /** A member that holds its partitions and never commits. */
  static String join(Map<String, Object> config, String topic) {
    config.put("enable.auto.commit", "false");
    var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    consumer.subscribe(List.of(topic));
    var polling = new Thread(() -> {
      try (consumer) {
        while (true) consumer.poll(MOMENT);
      } catch (org.apache.kafka.common.errors.WakeupException left) {
      }
    });
    polling.start();
    return keep(() -> {
      consumer.wakeup();
      polling.join();
    });
  }

  /** A share consumer that accepts the first records, releases the others that it was given, and then takes no more. */
  static String share(Map<String, Object> config, String topic, int accept) throws Exception {
    try (var admin = Admin.create(Map.of("bootstrap.servers", brokers))) {
      var group = new ConfigResource(ConfigResource.Type.GROUP, (String) config.get("group.id"));
      var earliest = new AlterConfigOp(new ConfigEntry("share.auto.offset.reset", "earliest"), AlterConfigOp.OpType.SET);
      admin.incrementalAlterConfigs(Map.of(group, List.of(earliest))).all().get();
    }
    config.put("share.acknowledgement.mode", "explicit");
    var consumer = new KafkaShareConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    consumer.subscribe(List.of(topic));
    while (accept > 0) {
      for (var record : consumer.poll(MOMENT)) {
        consumer.acknowledge(record, accept-- > 0 ? AcknowledgeType.ACCEPT : AcknowledgeType.RELEASE);
      }
      consumer.commitSync();
    }
    return keep(consumer);
  }

  /** A Streams application with a repartition topic and a state store. */
  static String stream(Map<String, Object> config, String topic) {
    config.put("default.key.serde", Serdes.ByteArraySerde.class);
    config.put("default.value.serde", Serdes.ByteArraySerde.class);
    var builder = new StreamsBuilder();
    builder.<byte[], byte[]>stream(topic).groupBy((key, value) -> value)
        .count(org.apache.kafka.streams.kstream.Materialized.as(org.apache.kafka.streams.state.Stores.inMemoryKeyValueStore("counts")));
    var streams = new KafkaStreams(builder.build(), new StreamsConfig(config));
    streams.start();
    return keep(() -> {
      streams.close();
      streams.cleanUp();
    });
  }

  static String keep(AutoCloseable member) {
    var name = UUID.randomUUID().toString();
    members.put(name, member);
    return name;
  }

  static Object leave(String member) throws Exception {
    members.remove(member).close();
    return null;
  }
}
